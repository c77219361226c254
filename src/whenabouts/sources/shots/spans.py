"""Finds the stretches of a timeline where a curve of evidence is high."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.boundaries import refine_boundaries
from whenabouts.sources.shots.timeline import Frames, Timeline, running_sum, runs_of


@dataclass(frozen=True)
class Proposal:
    first: int
    stop: int
    parent: int | None  # the index of the one that it was found beside, which it cannot outrank


def propose(timeline: Timeline, curve: Floats, floor: float, refine: bool = True, sides: bool = True) -> list[Proposal]:
    """Disjoint spans: the best of each window, then the best to its left and right while they reach `floor`.

    With `refine`, their ends are then fitted to the picture. Without `sides`, each window gives only its best.
    """
    mean = float(np.average(curve, weights=timeline.lengths))
    floor = min(floor, curve.max())
    proposals: list[Proposal] = []
    pending: list[tuple[Frames, int | None]] = [(window, None) for window in _windows(curve, mean)]
    while pending:
        (low, high), parent = pending.pop()
        if low == high or curve[low:high].max() < floor:
            continue
        found = _best_span(timeline, curve, mean, low, high)
        first, stop = refine_boundaries(timeline, curve, mean, found, (low, high)) if refine else found
        proposals.append(Proposal(first, stop, parent))

        # What was trimmed off is another shot and no slope, so it may be proposed itself.
        shoulder = mean + constants.SLOPE_LEVEL * (curve[first:stop].max() - mean)
        while low < first <= found[0] and curve[first - 1] > shoulder:
            first -= 1
        while found[1] <= stop < high and curve[stop] > shoulder:
            stop += 1
        pending += [(side, len(proposals) - 1) for side in ((stop, high), (low, first)) if sides]
    return proposals


def _windows(curve: Floats, mean: float) -> Iterator[Frames]:
    """Split a long video where the event is not, which keeps the cost linear however often it recurs."""
    low = 0
    for start in range(
        constants.WINDOW_FRAMES // 2, len(curve) - constants.WINDOW_FRAMES // 2, constants.WINDOW_FRAMES // 2
    ):
        valley = start + int(curve[start : start + constants.WINDOW_FRAMES // 2].argmin())
        if curve[valley] < mean - 1e-6:
            yield low, valley
            low = valley
    yield low, len(curve)


def _best_span(timeline: Timeline, curve: Floats, mean: float, low: int, high: int) -> Frames:
    """Weigh every span at once, and answer with the frames that are most likely to be inside.

    A span's log odds are its evidence above the level plus a bonus for each end on a cut. That is a
    term for the start plus a term for the end, so the sum over all spans that cover a frame is the
    product of two running sums.
    """
    part, lengths = curve[low:high], timeline.lengths[low:high]
    peak = part.max()
    contrast = max(peak - mean, 0)
    level = peak - (1 - constants.SPAN_LEVEL) * contrast
    odds = constants.SPAN_GAIN * (part - level) * lengths / (contrast + constants.SPAN_NOISE)
    absences = runs_of(part < peak - constants.ABSENCE_DROP)
    lasting = np.diff(timeline.edges[low + absences])[:, 0] >= constants.ABSENCE_SECONDS
    odds[absences[lasting, 0]] = -1e4  # no span reaches across

    total = running_sum(odds)
    bonus = constants.CUT_BONUS * timeline.cuts[low : high + 1]
    for edge, at_end in ((0, low == 0), (-1, high == len(curve))):
        if at_end and part[edge] < peak - constants.VIDEO_END_DROP:
            bonus[edge] = 0
    started = np.logaddexp.accumulate(bonus - total)[:-1]
    ends_later = np.logaddexp.accumulate((bonus + total)[::-1])[::-1][1:]
    inside = np.exp(started + ends_later - (started + ends_later).max())

    runs = runs_of(inside > constants.INSIDE_SHARE)
    mass = running_sum(inside * lengths)
    first, stop = runs[np.argmax(mass[runs[:, 1]] - mass[runs[:, 0]])]
    return low + int(first), low + int(stop)
