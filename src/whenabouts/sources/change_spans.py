"""From the spans of a state to the few seconds in which it begins or ends."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from whenabouts.core.types import Moment, Span
from whenabouts.query.changes import Kind

CHANGE_SECONDS = 2.5
# The share of those that is before the change. What comes in is seen only afterwards, and what leaves only before.
_BEFORE = {Kind.APPEARS: 0.1, Kind.DISAPPEARS: 0.9}
_EDGE_SECONDS = 0.3  # a state that begins so near the video's start was there before it


def changes_of(states: Iterable[Moment], kind: Kind, duration: float, is_edited: bool) -> Iterator[Moment]:
    """In edited video, what the first shot shows appears with it, as in any other shot."""
    for state in states:
        is_seen = state.start > _EDGE_SECONDS if kind.is_onset else state.end < duration - _EDGE_SECONDS
        if is_seen or (is_edited and kind is Kind.APPEARS):
            yield at_change(state, state.start if kind.is_onset else state.end, kind, duration)


def at_change(moment: Moment, time: float, kind: Kind, duration: float) -> Moment:
    start = time - CHANGE_SECONDS * _BEFORE.get(kind, 0.5)
    return replace(moment, span=Span(round(max(start, 0), 3), round(min(start + CHANGE_SECONDS, duration), 3)))
