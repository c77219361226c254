"""Non-maximum suppression."""

from bisect import bisect
from collections.abc import Iterable

from whenabouts.core.types import Moment, Span


def nms(moments: Iterable[Moment]) -> list[Moment]:
    """Best first, without those that overlap a better one."""
    kept: list[Moment] = []
    taken: list[Span] = []
    for moment in sorted(moments, key=lambda moment: -moment.score):
        at = bisect(taken, moment.span)
        if not any(_overlap(span, moment.span) for span in taken[max(0, at - 1) : at + 1]):
            taken.insert(at, moment.span)
            kept.append(moment)
    return kept


def _overlap(one: Span, other: Span) -> bool:
    """An instant inside a span overlaps it too."""
    return one == other or (one.start < other.end and other.start < one.end)
