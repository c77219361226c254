"""Whether an object is where a sentence says: by both boxes if the place is an object too, and else by the pictures."""

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.types import Floats
from whenabouts.query.grammar import words_of
from whenabouts.query.lexicon import is_a
from whenabouts.query.object_query import ObjectQuery, Place
from whenabouts.sources.objects.landmarks import landmark
from whenabouts.sources.objects.paths import Mask
from whenabouts.sources.objects.subject import kinds_named
from whenabouts.sources.objects.watched import Watched

_UPON = frozenset({"on", "onto", "on top of", "in", "into", "inside", "under"})
_GROUND = frozenset({"floor", "ground"})
_MOUNTS = frozenset({"door", "doorstep", "gate", "entrance"})  # a camera that does not see it is on it
_FURNITURE = "bed", "sofa", "chair", "bench"
_SCENE_LOGITS = 2.5  # by which an empty scene fits the name of its own place, at the least
_FOUND = 0.4  # of the votes
_NEAR = 0.5  # of its size
_BY_A_LANDMARK = 0.08  # in heights of the picture: its box is a rough one, which already holds what is beside it


def looks_of(watched: Watched, query: ObjectQuery) -> str:
    """What a crop must show. A place is part of that, unless it is an object, or all of what the camera looks at."""
    if not (place := query.place) or is_at(watched, place) is not None:
        return query.looks
    if words_of(place.name)[-1] in _MOUNTS and place.preposition in ("at", "by", "near"):
        return query.looks
    is_carrier = place.name.startswith(("a ", "an ")) and not is_a(words_of(place.name)[-1], "place", "landform")
    if is_scene(watched, place.name) and not (is_carrier and place.preposition in _UPON):  # as a ladder is
        return query.looks
    return f"{query.looks} {place.preposition} {place.name}"


def is_shown(watched: Watched, place: Place) -> bool:
    is_mount = words_of(place.name)[-1] in _MOUNTS
    return is_mount or is_at(watched, place) is not None or is_scene(watched, place.name)


def is_scene(watched: Watched, name: str) -> bool:
    return bool(watched.crops.evidence(name)[watched.scenes].max() > _SCENE_LOGITS)


def is_at(watched: Watched, place: Place) -> Floats | None:
    """From 0 to 1 for each sighting. None if no such place was found."""
    words = words_of(place.name)
    if words[-1] in _GROUND and place.preposition in _UPON:  # which is wherever the furniture is not
        return 1 - is_on_furniture(watched)
    if (others := _objects_named(watched, (words[-1],))).any():
        return nearness(watched, others, place.preposition)
    if is_a(words[-1], "place", "landform") or (boxes := landmark(watched, place.name)) is None:
        return None
    gaps = _gaps(watched.paths.boxes, boxes, watched.paths.aspect)
    return np.asarray(np.nan_to_num(1 - gaps / _BY_A_LANDMARK).clip(0))


def nearness(watched: Watched, others: Mask, preposition: str) -> Floats:
    """From 0 to 1: how nearly each sighting stands in that relation to one of the `others` at the same time."""
    paths, best = watched.paths, np.zeros(len(watched.paths))
    for ours, theirs in paths.pairs(np.ones(len(paths), bool), others):
        np.maximum.at(best, ours, _relation(paths.boxes[ours], paths.boxes[theirs], preposition, paths.aspect))
    return best


def is_inside(watched: Watched, name: str) -> Mask:
    """Whether all of its box is in that of an object so named."""
    paths, within = watched.paths, np.zeros(len(watched.paths), bool)
    for ours, theirs in paths.pairs(~within, _objects_named(watched, tuple(words_of(name)[-1:]))):
        within[ours[geometry.inside(paths.boxes[ours], paths.boxes[theirs]) > 0.9]] = True
    return within


def is_on_furniture(watched: Watched) -> Floats:
    return nearness(watched, _objects_named(watched, _FURNITURE), "on")


def _objects_named(watched: Watched, words: tuple[str, ...]) -> Mask:
    """What passes for furniture and is not in the empty scene is mostly someone lying down."""
    kinds = {at for word in words for at in kinds_named(word, watched.classes)}
    found = watched.votes(kinds) > _FOUND
    scenery = found & watched.paths.is_scenery
    return scenery if scenery.any() and kinds <= set(watched.kinds_in(None)) else found


def _relation(ours: Floats, theirs: Floats, preposition: str, aspect: float) -> Floats:
    if preposition in _UPON:
        # Whoever is on it may rise far above it, but reaches little below it or to its sides.
        above = theirs + theirs[:, 3:] * np.array([0, -1.2, 0, 1.3], np.float32)
        is_held = np.interp(
            geometry.shared(ours, theirs) / np.minimum(*map(geometry.areas, (ours, theirs))), (0.15, 0.35), (0, 1)
        )
        feet = (ours[:, 1] + ours[:, 3] - theirs[:, 1] - theirs[:, 3]) / ours[:, 3]
        return np.asarray(
            np.interp(geometry.inside(ours, above), (0.45, 0.7), (0, 1))
            * is_held
            * np.interp(feet, (0.15, 0.3), (1, 0))
        )
    reach = (0.1 if preposition == "with" else _NEAR) * geometry.sizes(ours, aspect)
    return np.asarray((2 - 2 * _gaps(ours, theirs, aspect) / reach).clip(0, 1))


def _gaps(ours: Floats, theirs: Floats, aspect: float) -> Floats:
    apart = np.abs(geometry.centres(ours) - geometry.centres(theirs)) - (ours[:, 2:] + theirs[:, 2:]) / 2
    return geometry.lengths(apart.clip(0), aspect)
