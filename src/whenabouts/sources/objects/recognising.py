"""Takes objects as examples, and tells how like them each sighting is."""

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.examples import Example, Examples
from whenabouts.core.odds import all_log_odds, probabilities
from whenabouts.core.types import Box, Floats, Span
from whenabouts.encoders.looks import looks_basis
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.identity import identity
from whenabouts.sources.objects.paths import Mask, Run
from whenabouts.sources.objects.subject import Subject, subject_of
from whenabouts.sources.objects.watched import Watched
from whenabouts.sources.sameness import NEAR_REACH, distances, far_reach, sameness, unless_nearer

_SAME_CROP, _SAME_CAMERA = 0.9995, 0.85  # cosines
_OWN_PATH = 1.0  # log odds: a tracker seldom passes from one object to another
_PER_LOG_CROWD = 1.6  # where many pass, some look alike, and a crop shows the neighbours too
_STEADYING = 4  # times that a sighting is blended with its neighbours
_AROUND = 3.0  # seconds
_IN_THE_BOX = 0.3  # IoU
_LIKELY = 0.2
_MOST_CROPS = 12
_PER_NEARNESS, _LIFT, _RIGHT_ODDS = 1.5, 0.4, 0.5  # log odds; the share of a right example's shortfall from the last


def sightings_at(watched: Watched, span: Span, box: Box | None, chances: Floats | None = None) -> Run:
    """Those of the one object that is meant there: the one in the box, or else the clearest that fits.

    `chances` say how well each fits. Without them, it is whatever moves by itself.
    """
    paths = watched.paths
    is_there = (paths.starts <= span.end) & (paths.ends > span.start) & watched.has_crop
    if not is_there.any():
        return np.zeros(0, np.intp)
    if box:
        drawn = np.array(box)
        # A moment's box holds the whole of a path, and a drawn one fits a single sighting.
        weights = (
            geometry.inside(paths.boxes, drawn) if span.length else geometry.iou(paths.boxes_at(span.start), drawn)
        )
        weights = weights * (weights >= _IN_THE_BOX) * (1 if chances is None else chances)
    else:
        chances = np.max(list(category_chances(watched).values()), axis=0) if chances is None else chances
        weights = chances * (chances >= min(_LIKELY, chances[is_there].max())) * np.where(paths.is_scenery, 0.1, 1)
    totals = np.bincount(paths.owners, weights * is_there * np.sqrt(paths.sizes))
    if not span.length:  # one picture says little of how it looks
        is_there = (paths.starts <= span.end + _AROUND) & (paths.ends > span.start - _AROUND) & watched.has_crop
    return np.flatnonzero(is_there & (paths.owners == totals.argmax()) & (totals.max() > 0))


def category_chances(watched: Watched) -> dict[str, Floats]:
    return {name: identity(watched, subject_of(words, watched.classes)) for name, words in CATEGORY_NAMES.items()}


def crops_of(watched: Watched, run: Run) -> tuple[Floats, str | None]:
    """With their category."""
    places = np.unique(watched.crop_of[run])
    chances = {name: own[run].mean() for name, own in category_chances(watched).items()} if len(run) else {}
    category = max((name for name in chances if chances[name] >= _LIKELY), key=chances.__getitem__, default=None)
    return watched.crops.vectors[places[:: -(-len(places) // _MOST_CROPS) or 1]], category


def chance_of_being(watched: Watched, examples: Examples, category: str | None, fits: Floats) -> Floats:
    """That each sighting is the very thing that is liked. `fits` is the chance that it is of that sort at all."""
    paths, basis = watched.paths, looks_basis(watched.encoder, category)
    looks = (watched.crops.vectors @ basis)[watched.crop_of]
    for _ in range(_STEADYING):
        looks = paths.smoothed(looks)
    is_likely, odds = (fits >= _LIKELY) & watched.has_crop, np.full(len(paths), -20.0)
    unliked = [distances(looks, vectors_of(one) @ basis) for one in examples.unliked]
    for one in examples.liked:
        apart = distances(looks, vectors_of(one) @ basis)
        reach = NEAR_REACH if _is_of_this_camera(watched, one) else far_reach(apart[is_likely])
        odds = np.maximum(odds, unless_nearer(sameness(apart, reach), apart, unliked))
    is_own = on_their_paths(watched, examples.liked) & ~on_their_paths(watched, examples.unliked)
    pairs = [np.concatenate(one) for one in zip(*paths.pairs(is_likely, is_likely), strict=True)]
    ours, theirs = pairs or (np.zeros(0, np.intp),) * 2
    crowd = _PER_LOG_CROWD * np.log1p(len(ours) / max(is_likely.sum(), 1))
    odds += np.where(is_own, _OWN_PATH + crowd, -crowd)
    # It cannot be in two places at once.
    odds -= np.log1p(np.bincount(ours, np.exp(odds[theirs].clip(max=20)), len(paths)))
    return np.asarray(probabilities(odds) * watched.has_crop)


def with_feedback(watched: Watched, chances: Floats, examples: Examples, subject: Subject) -> Floats:
    """More for what is like the right examples, and less for what is like the wrong. "A person" may look any way."""
    crops, odds = watched.crops.vectors, all_log_odds(chances)
    is_peer = (identity(watched, subject) >= _LIKELY) & watched.has_crop
    if not is_peer.any():
        return chances

    def nearness(some: tuple[Example, ...], basis: Floats | None) -> Floats:
        """From -1 to 1, against that of its usual peer."""
        own, theirs = crops, np.vstack([crops[:0], *(one.crops for one in some)])
        if not len(theirs):
            return np.zeros(len(chances))
        apart = watched.of_crops(distances(*((own, theirs) if basis is None else (own @ basis, theirs @ basis))))
        usual = np.median(apart[others if (others := is_peer & ~_shown_by(watched, some)).any() else is_peer])
        return np.asarray(np.log(1.1 * usual / (apart + 0.1 * usual)).clip(-1, 1) * watched.has_crop)

    gains = np.zeros(len(chances))
    for basis in (None, looks_basis(watched.encoder, subject.category)):
        liked = nearness(examples.liked, basis)
        gains += (liked.clip(0) if subject.is_plain else liked) - nearness(examples.unliked, basis).clip(0)
    if (is_right := _shown_by(watched, examples.liked)).any():  # so the words score too low in this scene
        odds = odds + _LIFT * np.clip(_RIGHT_ODDS - np.quantile(odds[is_right], 0.75), 0, 4) * is_peer
    return np.asarray(probabilities(odds + _PER_NEARNESS * gains) * (chances > 0))


def on_their_paths(watched: Watched, examples: tuple[Example, ...]) -> Mask:
    return np.asarray(watched.paths.most(_shown_by(watched, examples)) > 0)


def _shown_by(watched: Watched, examples: tuple[Example, ...]) -> Mask:
    """An example that was taken from this video has some of its very crops."""
    crops = np.vstack([watched.crops.vectors[:0], *(one.crops for one in examples)])
    return watched.of_crops((watched.crops.vectors @ crops.T).max(axis=1, initial=0) > _SAME_CROP) > 0


def vectors_of(example: Example) -> Floats:
    return example.crops if len(example.crops) else example.picture[None]


def _is_of_this_camera(watched: Watched, example: Example) -> bool:
    return bool(len(example.crops) and (watched.frames @ example.picture).max() >= _SAME_CAMERA)
