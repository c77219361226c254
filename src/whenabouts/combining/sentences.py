"""The moments of a sentence, from all the sources. Either event of "X after Y" may come from any of them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from whenabouts.combining.chains import Finder, chained
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.fusion import fuse
from whenabouts.combining.nms import nms
from whenabouts.combining.temporal_relations import related
from whenabouts.core.types import Moment
from whenabouts.query.parsing import Query


class Witness(NamedTuple):
    """A source beside the picture, in one stretch of video."""

    moments: Finder
    answers_alone: Callable[[Query], bool]


def event_moments(query: Query, seen: Finder | None, witnesses: Sequence[Witness]) -> Sequence[Moment]:
    is_seen = not any(one.answers_alone(query) for one in witnesses)
    return fuse([seen(query) if seen and is_seen else (), *(one.moments(query) for one in witnesses)])


def is_across_sources(query: Query, witnesses: Sequence[Witness]) -> bool:
    """Whether it has several events, and another source than the picture has a say in one."""
    return bool(query.temporal) and any(
        one.answers_alone(event) or _best_score(one.moments(event)) >= DEFAULT_MIN_SCORE
        for event in query.leaves
        for one in witnesses
    )


def related_moments(query: Query, seen: Finder | None, witnesses: Sequence[Witness]) -> Sequence[Moment]:
    find = cache(
        lambda event: (
            related_moments(event, seen, witnesses) if event.temporal else event_moments(event, seen, witnesses)
        )
    )
    paired = chained(query, find) if query.is_chain else related(query, *map(find, query.events))
    if query.quoted or query.is_strict:
        return nms(paired)
    # "Wash your hands before you eat" may be said just so.
    whole = fuse([one.moments(query) for one in witnesses])
    least = max(_best_score(find(one)) for one in query.leaves)
    return nms([*(one for one in whole if one.score >= least), *paired])


def _best_score(moments: Sequence[Moment]) -> float:
    return moments[0].score if moments else 0.0
