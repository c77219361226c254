"""The moments of a sentence, from all the sources. Either event of "X after Y" may come from any of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.fusion import fuse
from whenabouts.combining.nms import nms
from whenabouts.combining.temporal_relations import during, place
from whenabouts.core.types import Moment
from whenabouts.query.parsing import Query
from whenabouts.query.temporal import Relation

Finder = Callable[[Query], Sequence[Moment]]


class Witness(NamedTuple):
    """A source beside the picture, in one stretch of video."""

    moments: Finder
    answers_alone: Callable[[Query], bool]


def event_moments(query: Query, seen: Finder | None, witnesses: Sequence[Witness]) -> Sequence[Moment]:
    is_seen = not any(one.answers_alone(query) for one in witnesses)
    return fuse([seen(query) if seen and is_seen else (), *(one.moments(query) for one in witnesses)])


def is_across_sources(query: Query, witnesses: Sequence[Witness]) -> bool:
    """Whether it has two events, and another source than the picture has a say in one."""
    return bool(query.temporal) and any(
        one.answers_alone(event) or _best_score(one.moments(event)) >= DEFAULT_MIN_SCORE
        for event in query.events
        for one in witnesses
    )


def related_moments(query: Query, seen: Finder | None, witnesses: Sequence[Witness]) -> Sequence[Moment]:
    assert query.temporal
    bases, contexts = (event_moments(event, seen, witnesses) for event in query.events)
    if not (bases and _best_score(contexts)):
        paired = bases
    elif query.temporal.relation is Relation.WHILE:
        paired = during(bases, contexts)
    else:
        paired = place(query.temporal.relation, bases, contexts)
    # "Wash your hands before you eat" may be said just so.
    whole = () if query.quoted else fuse([one.moments(query) for one in witnesses])
    least = max(_best_score(bases), _best_score(contexts))
    return nms([*(one for one in whole if one.score >= least), *paired])


def _best_score(moments: Sequence[Moment]) -> float:
    return moments[0].score if moments else 0.0
