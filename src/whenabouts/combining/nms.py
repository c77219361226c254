"""Non-maximum suppression, and overlaps."""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from whenabouts.core.types import Floats, Moment, Span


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


def overlaps_with(moments: Sequence[Moment]) -> Callable[[Span], Floats]:
    """Gives the seconds that a span shares with each. A day of one camera has thousands of moments."""
    starts, ends = np.array([(one.start, one.end) for one in moments]).reshape(-1, 2).T
    return lambda span: (np.minimum(ends, span.end) - np.maximum(starts, span.start)).clip(0)


def _overlap(one: Span, other: Span) -> bool:
    """An instant inside a span overlaps it too."""
    return one == other or (one.start < other.end and other.start < one.end)
