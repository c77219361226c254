"""What the catalog keeps of a camera's track: the best chance of each plain event, and a sketch of each object."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Floats, Track
from whenabouts.query.changes import Change, Kind
from whenabouts.query.object_query import Doing, ObjectQuery, Side
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.doings import chance_of
from whenabouts.sources.objects.events import scored_times
from whenabouts.sources.objects.finder import ObjectFinder
from whenabouts.sources.objects.measures import CLEAR_SIZE
from whenabouts.sources.objects.presence import Matches
from whenabouts.sources.objects.scorer import fitted_weights
from whenabouts.sources.objects.watched import Watched
from whenabouts.sources.shots.measures import soft_maximum
from whenabouts.sources.sketch import sketch_of
from whenabouts.store.catalog import Catalog, Row, Table
from whenabouts.store.indexed_video import IndexedVideo

_TABLE = Table("objects", ("is_always_fixed", "chances", "mean", "crops", "bits"))

CATEGORIES = (*CATEGORY_NAMES, None)
DOINGS = (None, *Doing)
CHANGES = (
    *((kind, None, None) for kind in (Kind.COMES_TO_REST, Kind.LEAVES_REST)),
    *((kind, None, side) for kind in (Kind.APPEARS, Kind.DISAPPEARS) for side in (None, *list(Side)[:4])),
    *((kind, doing, None) for kind in (Kind.STARTS, Kind.STOPS) for doing in Doing),
)
CROP = np.dtype(
    [
        ("vector", "<u4"),  # its place in the track
        ("categories", "u1"),  # a bit for each that its object may be of
        ("baseline", "<f2"),  # the logit that a sentence must pass there, for its size and its rivals
        ("scale", "<f2"),  # of its bits
    ]
)

_METHOD = 2  # raise it when the objects are read otherwise, so that the rows are made again
_MAY_BE = 0.15
_AT_AN_END = 3.0  # seconds: a change there may show only with the next file
_CROPS_OF_AN_OBJECT, _SECONDS_A_CROP = 3, 20.0  # and one more for each so many seconds


class ObjectSummary(NamedTuple):
    """Arrays are kept as bytes, since thousands of them are joined for each search."""

    is_always_fixed: int
    chances: bytes  # (categories, doings + changes + 1) the best of each, and the most that are there at once
    mean: bytes  # of the crops
    crops: bytes  # a CROP for each
    bits: bytes  # the sketch of each, less the mean


def summaries_of(
    videos: Sequence[IndexedVideo], watch: Callable[[Track], Watched], catalog: Catalog
) -> list[ObjectSummary | None]:
    """None for a video that has no objects, or whose track cannot be read."""
    by_name = {video.track_file.name: video for video in videos if video.has_objects}
    stamps = {name: f"{video.stamp}:{_METHOD}" for name, video in by_name.items()}
    rows = catalog.rows(_TABLE, stamps, lambda name: _summarise(by_name[name], watch)) if stamps else {}
    return [ObjectSummary(*row) if (row := rows.get(video.track_file.name)) else None for video in videos]


def _summarise(video: IndexedVideo, watch: Callable[[Track], Watched]) -> Row | None:
    try:
        track = video.track()
    except VideoError:  # the search reports it
        return None
    if not track.objects:  # another process has just replaced it
        return None
    finder = ObjectFinder(watched := watch(track))
    chances, categories = (
        np.zeros((len(CATEGORY_NAMES), len(DOINGS) + len(CHANGES) + 1), np.float32),
        np.zeros(len(watched.paths), int),
    )
    for at, (category, name) in enumerate(CATEGORY_NAMES.items() if len(watched.paths) else ()):
        matches = finder.matches(ObjectQuery(name, name))
        categories |= (matches.chances > _MAY_BE) << at
        if (best := matches.chances.max()) < _MAY_BE:
            chances[at, :-1] = best
            continue
        chances[at] = *_best_chances(watched, matches, name, category != "vehicle"), matches.counts()[0].max()
    crops = _crops(watched, categories | (categories == 0) << CATEGORIES.index(None))
    mean = watched.crops.vectors.mean(axis=0)
    bits, crops["scale"] = sketch_of(watched.crops.vectors[crops["vector"]] - mean)
    return int(finder.is_always_fixed), chances.tobytes(), mean.tobytes(), crops.tobytes(), bits.tobytes()


def _best_chances(watched: Watched, matches: Matches, name: str, is_being: bool) -> Iterator[float]:
    paths, states = watched.paths, {}
    for doing in DOINGS:
        chances = matches.chances * chance_of(watched, ObjectQuery(name, name, doing=doing), is_being)
        states[doing] = replace(matches, chances=chances, dip=0) if doing else matches
        yield chances.max()
    is_at_an_end = paths.is_moving & ((paths.starts < _AT_AN_END) | (paths.ends > paths.duration - _AT_AN_END))
    for kind, doing, side in CHANGES:
        if (best := (state := states[doing]).chances.max()) >= _MAY_BE:
            scores = (one[0] for one in scored_times(watched, state, Change(kind, name, True, False, side or "")))
            best = max((*scores, state.chances[is_at_an_end].max(initial=0)))
        yield best


def _crops(watched: Watched, categories: np.ndarray) -> np.ndarray:
    """Of each object, those that are least like each other."""
    paths, vectors = watched.paths, watched.crops.vectors
    shown = np.flatnonzero(watched.has_crop)
    shown = shown[np.argsort(-paths.sizes[shown], kind="stable")]
    shown = np.sort(shown[np.unique(watched.crop_of[shown], return_index=True)[1]])  # where each crop is largest
    chosen: list[int] = []
    for own in np.split(shown, np.flatnonzero(np.diff(paths.owners[shown])) + 1) if len(shown) else ():
        most = _CROPS_OF_AN_OBJECT + int(np.ptp(paths.times[own]) / _SECONDS_A_CROP)
        chosen += own[_most_unlike(vectors[watched.crop_of[own]], int(paths.sizes[own].argmax()), most)].tolist()
    crops, weights = np.zeros(len(chosen), CROP), fitted_weights()
    crops["vector"], crops["categories"] = watched.crop_of[chosen], categories[chosen]
    per_logit = weights["margin"] + weights["rival margin"] + weights["lead"]
    smallness = weights["size"] / per_logit * np.log(np.minimum(paths.sizes[chosen] / CLEAR_SIZE, 1))
    crops["baseline"] = soft_maximum(watched.crops.logits, 1.5)[crops["vector"]] - smallness
    return crops


def _most_unlike(vectors: Floats, first: int, count: int) -> list[int]:
    chosen, nearest = [first], vectors @ vectors[first]
    while len(chosen) < min(count, len(vectors)):
        chosen.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, vectors @ vectors[chosen[-1]])
    return chosen
