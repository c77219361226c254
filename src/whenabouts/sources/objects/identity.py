"""Whether an object is a person, a vehicle, an animal or a named thing at all, by the detector and by its crops."""

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.types import Floats
from whenabouts.query.lexicon import is_a
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.paths import Paths
from whenabouts.sources.objects.subject import Subject, kinds_named
from whenabouts.sources.objects.watched import Watched

# Log odds: with no word from a detector that ran, for all of its votes, and for all of them going to another category.
_UNNAMED, _PER_VOTE, _PER_RIVAL_VOTE = -2.0, 5.5, -2.0
_PER_CROP, _PER_CROP_ALONE = 0.3, 1.1  # for each of the crops' log odds
_CLEAR_ODDS, _NO_ODDS = 3.0, -6.0  # more, or less, counts no more
_MISSED_PERSON = -1.0  # the detector seldom misses one all along, as it does a fox or a car from above
_LIFELESS = -6.0  # for a person or an animal that never stirs, as a mannequin or a poster does not
_SURE, _SHARED, _ECHO = 0.93, 0.3, 0.85  # under that chance, sharing so much of a surer box loses so much
_ANY_SORT, _SORT_BIAS = 8.0, 0.3  # log odds of its sort, if any will do and if nothing is known
_PER_CLASS_VOTE, _PER_OTHER_CLASS_VOTE, _PER_SORT_LOGIT = 3.5, -1.5, 1.2
_LARGE = 0.25  # in heights of the picture
_CLEAR_COUNT = 4  # sightings
_LOST_ODDS = -1.0  # of a crop, under which a blob is no longer the object that was lost


def identity(watched: Watched, subject: Subject) -> Floats:
    """The chance for each sighting."""
    paths = watched.paths
    movers = watched.votes(set(range(len(watched.classes))) - set(watched.kinds_in(None)))
    if not (subject.category or subject.kinds):
        if is_a(subject.noun, "intangible", "abstract"):  # the words on a slide are no object
            return np.zeros(len(paths))
        seen = paths.mean(np.max([watched.category_odds(name) for name in CATEGORY_NAMES], axis=0))
        return np.asarray(1 - 0.9 * np.maximum(movers, paths.travels * (seen / _CLEAR_ODDS).clip(0, 1)))
    kinds = set(watched.kinds_in(subject.category) if subject.category else subject.kinds)
    kinds -= set(kinds_named("bicycle", watched.classes)) - set(subject.kinds)  # nobody calls that a vehicle
    votes = watched.votes(kinds)
    rivals = (movers - votes).clip(0) if subject.category else watched.votes(range(len(watched.classes))) - votes
    if subject.category:
        seen = watched.category_odds(subject.category)
    else:
        seen = watched.of_crops(watched.crops.margin(f"a {subject.noun}"))
    seen = np.where(watched.has_crop, seen.clip(_NO_ODDS, _CLEAR_ODDS), 0 if watched.classes else _NO_ODDS)
    odds = _UNNAMED * bool(watched.classes) + _PER_VOTE * votes + _PER_RIVAL_VOTE * rivals
    odds += (_PER_CROP * votes + _PER_CROP_ALONE * (1 - votes)) * (paths.mean(seen) + paths.most(seen)) / 2
    is_brief = paths.stays < min(_CLEAR_COUNT, paths.duration / 2)
    odds += is_brief * np.log(np.minimum(paths.counts[paths.owners] / _CLEAR_COUNT, 1))
    is_plain_to_see = (paths.sizes > _LARGE) & (seen >= _CLEAR_ODDS)  # as a cat that sleeps is
    odds += _LIFELESS * (paths.is_scenery & ~is_plain_to_see) * (subject.category in ("person", "animal"))
    # Where the detector has lost it for more than a moment, a blob may be only a door or a shadow.
    is_named = watched.is_of(kinds)
    is_doubtful = ~(is_named | paths.before(is_named) & paths.after(is_named)) & (seen < _LOST_ODDS)
    odds += _MISSED_PERSON * bool(watched.classes) * (subject.category == "person") * (votes == 0)
    odds += _UNNAMED * bool(watched.classes) * (1 - votes) ** 2 * ~paths.travels
    chances = 1 / (1 + np.exp(-np.where(is_doubtful, np.minimum(odds, seen), odds)))
    return np.asarray(
        chances * (1 - _ECHO * _is_echo(paths, chances, np.maximum(chances, rivals * bool(subject.category))))
    )


def sort_odds(watched: Watched, subject: Subject) -> Floats:
    """That it is a woman and not a man, or a van and not a car, if it is of their category."""
    paths, crops = watched.paths, watched.crops
    if subject.is_general or not (subject.other_sorts or (subject.category and subject.kinds)):
        return np.full(len(paths), _ANY_SORT)
    odds = np.full(len(paths), _SORT_BIAS)
    if subject.kinds:
        named, related = watched.votes(subject.kinds), watched.votes(watched.kinds_in(subject.category))
        odds += _PER_CLASS_VOTE * subject.is_class * named + _PER_OTHER_CLASS_VOTE * (related - named)
    if subject.other_sorts:
        own = crops.encoder.logit_scale * crops.vectors @ crops.encoder.encode_text([f"a {subject.noun}"])[0]
        own = np.maximum(own, crops.best_of(subject.sort)) if subject.sort else own
        margins = watched.of_crops(own - crops.best_of(*subject.other_sorts), -1)
        odds += _PER_SORT_LOGIT * paths.mean(margins, watched.clearness)
    return odds


def _is_echo(paths: Paths, chances: Floats, sureness: Floats) -> Floats:
    """From 0 to 1: how much of the time a doubtful object lies on a surer one, as its leg or its shadow does."""
    # Only its crop speaks for a blob, and that also shows whoever is beside it.
    sides = paths.sizes[:, None] / (paths.aspect, 1)
    squares = np.hstack([geometry.centres(paths.boxes) - sides / 2, sides])
    is_on, shown = np.zeros(len(paths)), np.where(paths.is_detected[:, None], paths.boxes, squares)
    for ours, theirs in paths.pairs((chances > 0.1) & (chances < _SURE), sureness > 0.5):
        boxes = shown[ours], paths.boxes[theirs]
        is_shared = geometry.shared(*boxes) > _SHARED * np.minimum(*map(geometry.areas, boxes))
        is_on[ours[is_shared & (sureness[theirs] > chances[ours])]] = 1
    return np.asarray(np.minimum(1.5 * paths.mean(is_on), 1))
