"""Non-maximum suppression, and overlaps."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from whenabouts.core.types import Floats, Moment, Span, Waypoint


def nms(moments: Iterable[Moment]) -> list[Moment]:
    """Best first, without those that overlap a better one. Two objects may do the same at once, so theirs both stay."""
    kept: list[Moment] = []
    taken: list[Span] = []  # none of which overlaps another
    followed: set[Span] = set()  # those of them that are of objects
    by_path = defaultdict[tuple[Waypoint, ...], list[Span]](list)
    for moment in sorted(moments, key=lambda moment: -moment.score):
        at = bisect(taken, moment.span)
        rivals = [span for span in taken[max(0, at - 1) : at + 1] if _overlap(span, moment.span)]
        if not rivals:
            taken.insert(at, moment.span)
            followed.update([moment.span] if moment.paths else [])
        is_repeat = any(_overlap(span, moment.span) for path in moment.paths for span in by_path[path])
        if not rivals or (moment.paths and followed.issuperset(rivals) and not is_repeat):
            kept.append(moment)
            for path in moment.paths:
                by_path[path].append(moment.span)
    return kept


def overlaps_with(moments: Sequence[Moment]) -> Callable[[Span], Floats]:
    """Gives the seconds that a span shares with each. A day of one camera has thousands of moments."""
    starts, ends = np.array([(one.start, one.end) for one in moments]).reshape(-1, 2).T
    return lambda span: (np.minimum(ends, span.end) - np.maximum(starts, span.start)).clip(0)


def _overlap(one: Span, other: Span) -> bool:
    """An instant inside a span overlaps it too."""
    return one == other or (one.start < other.end and other.start < one.end)
