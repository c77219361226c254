"""Each object that moved before a fixed camera, with what it was. It needs no query."""

from collections.abc import Iterator

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.types import Box, Moment
from whenabouts.query.object_query import read_objects
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.finder import ObjectFinder
from whenabouts.sources.objects.paths import Mask, Paths
from whenabouts.sources.objects.places import nearness
from whenabouts.sources.objects.watched import Watched

UNKNOWN = "something"

_NAMED = 0.3  # the chance of a category, from which an object is called that
_LONGEST_REST = 30.0  # seconds that a thing or a vehicle may rest within one line
_SOLID = 0.5  # of its box
_GLIMPSE = 0.5  # seconds
_CLEAR_AREA = 0.004  # of the picture: what has no name and is smaller counts only if it travels, which leaves do not


def listed(watched: Watched, region: Box | None) -> Iterator[tuple[str, Moment]]:
    """The score is how sure the name is."""
    if not len(paths := watched.paths):
        return
    finder, names = ObjectFinder(watched, region), [*CATEGORY_NAMES.values(), UNKNOWN]
    chances = np.array([paths.most(finder.chances(read_objects(name))) for name in names[:-1]])
    best, is_named = chances.argmax(axis=0), chances.max(axis=0) >= _NAMED
    is_being, matches = is_named & (best != names.index("a vehicle")), finder.matches(read_objects(names[0]))
    has_stayed = paths.stays > _LONGEST_REST
    is_listed = (
        ~paths.is_scenery
        & (is_being | paths.travels | ~has_stayed)
        & paths.most(paths.is_moving)
        & (is_named | _is_clear(paths, is_named) & ~_is_part(watched, is_being))
    )
    is_active = is_being | paths.is_moving | (paths.ends - paths.starts < _LONGEST_REST)
    for run in paths.runs(is_listed & is_active & (matches.chances > 0)):
        if is_being[at := run[0]] or paths.is_moving[run].any():
            score = chances[:, at].max() if is_named[at] else 1 - chances[:, at].max()
            yield names[best[at] if is_named[at] else -1], matches.moment(float(score), run)


def _is_part(watched: Watched, is_being: Mask) -> Mask:
    """An elbow or a bag is never apart from whoever it belongs to."""
    return np.asarray(watched.paths.most(1 - nearness(watched, is_being, "with")) < 0.5)


def _is_clear(paths: Paths, is_named: Mask) -> Mask:
    """A shadow, a door or a rug stirs only while someone is there, and goes nowhere."""
    has_company = paths.has_any(is_named & paths.is_moving, paths.times, paths.times)
    is_alone, is_large = (
        paths.most(paths.is_moving & ~has_company) > 0,
        paths.most(geometry.areas(paths.boxes)) >= _CLEAR_AREA,
    )
    is_solid = paths.mean(paths.sightings["contrast"].astype(float)) > _SOLID
    is_solid &= paths.stays >= _GLIMPSE
    return np.asarray(is_solid & ((paths.travels & (is_alone | is_large)) | (is_alone & is_large)))
