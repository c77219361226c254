"""The moments of a sentence with any number of events, from those of each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from whenabouts.combining.constants import DEFAULT_MIN_SCORE, RECURRENCE_SHARE, UNSUPPORTED_SHARE
from whenabouts.combining.temporal_relations import related
from whenabouts.core.types import SEEN, Moment
from whenabouts.query.parsing import Query
from whenabouts.query.questions.picks import Pick

M = TypeVar("M", bound=Moment)
Finder = Callable[[Query], Sequence[Moment]]

_TOUCHING = 1.0  # seconds


def chained(query: Query, find: Finder) -> Sequence[Moment]:
    """Best first. `find` is given each part that is no chain."""
    found = related(query, *(chained(one, find) for one in query.events)) if query.is_chain else find(query)
    if not (query.pick and found):
        return found
    times = _joined(sorted(recurrences(found), key=lambda one: one.span))
    return picked(times, query.pick) or [replace(found[0], score=UNSUPPORTED_SHARE * found[0].score)]


def recurrences(moments: Sequence[M]) -> list[M]:
    """Those that count when the times are numbered. A shot that fits far less than the best is another scene."""
    best = max((one.score for one in moments), default=0)
    is_shot = [one.sources == (SEEN,) and not one.paths for one in moments]
    floors = (RECURRENCE_SHARE * best if shot else min(DEFAULT_MIN_SCORE, best) for shot in is_shot)
    return [one for one, floor in zip(moments, floors, strict=True) if one.score >= floor]


def picked(in_order: Sequence[M], pick: Pick, length: Callable[[M], float] = lambda one: one.span.length) -> list[M]:
    """Best first, of moments in the order of time."""
    ranked = sorted(in_order, key=length) if pick.by_length else list(in_order)
    chosen = (ranked if pick.place > 0 else ranked[::-1])[abs(pick.place) - 1 :][: pick.number]
    return sorted(chosen, key=lambda one: -one.score)


def _joined(in_order: Sequence[Moment]) -> list[Moment]:
    """Two shots of one scene are one time."""
    times: list[Moment] = []
    for one in in_order:
        if times and one.start - (last := times[-1]).end < _TOUCHING and not (one.paths or last.paths or one.texts):
            times[-1] = replace(max(last, one, key=lambda own: own.score), span=last.span.hull(one.span))
        else:
            times.append(one)
    return times
