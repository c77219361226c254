"""Finds the stretches of a timeline where a curve of evidence is high."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.grounding.boundaries import fit_ends
from whenabouts.grounding.timeline import Frames, Timeline

_LEVEL = 0.65  # of the way from the video's mean to the peak: a second above it speaks for a span
_GAIN = 1.5  # log odds for each second, per contrast
_NOISE = 2.0  # logits: contrasts smaller than this mean little, so they give wide spans
_CUT_BONUS = 5.0  # log odds for an end that falls on a full cut
_KEEP = 0.14  # a frame stays if it is this likely to be inside, relative to the likeliest frame
_SHOULDER = 0.5  # of the way from the mean to the peak: what adjoins a span above this is its slope
_ABSENCE_DROP, _ABSENCE_SECONDS = 11.5, 6  # this far below the peak for this long, an event has stopped
_OVER_DROP = 4.0  # logits: this far below the peak at an end of the video, the event does not run to it
_WINDOW_FRAMES = 600


@dataclass(frozen=True)
class Proposal:
    first: int
    stop: int
    parent: int | None  # the index of the one that it was found beside, which it cannot outrank


def propose(
    timeline: Timeline, evidence: Floats, floor: float, rough: bool = False, sides: bool = True
) -> list[Proposal]:
    """Disjoint spans: the best of each window, then the best to its left and right while they reach `floor`.

    With `rough`, their ends are not fitted to the picture. Without `sides`, each window gives only its best.
    """
    mean = float(np.average(evidence, weights=timeline.lengths))
    floor = min(floor, evidence.max())
    proposals: list[Proposal] = []
    pending: list[tuple[Frames, int | None]] = [(window, None) for window in _windows(evidence, mean)]
    while pending:
        (low, high), parent = pending.pop()
        if low == high or evidence[low:high].max() < floor:
            continue
        found = _best_span(timeline, evidence, mean, low, high)
        first, stop = found if rough else fit_ends(timeline, evidence, mean, found, (low, high))
        proposals.append(Proposal(first, stop, parent))

        # What was trimmed off is another shot and no slope, so it may be proposed itself.
        shoulder = mean + _SHOULDER * (evidence[first:stop].max() - mean)
        while low < first <= found[0] and evidence[first - 1] > shoulder:
            first -= 1
        while found[1] <= stop < high and evidence[stop] > shoulder:
            stop += 1
        pending += [(side, len(proposals) - 1) for side in ((stop, high), (low, first)) if sides]
    return proposals


def _windows(evidence: Floats, mean: float) -> Iterator[Frames]:
    """Split a long video where the event is not, which keeps the cost linear however often it recurs."""
    low = 0
    for start in range(_WINDOW_FRAMES // 2, len(evidence) - _WINDOW_FRAMES // 2, _WINDOW_FRAMES // 2):
        valley = start + int(evidence[start : start + _WINDOW_FRAMES // 2].argmin())
        if evidence[valley] < mean - 1e-6:
            yield low, valley
            low = valley
    yield low, len(evidence)


def _best_span(timeline: Timeline, evidence: Floats, mean: float, low: int, high: int) -> Frames:
    """Weigh every span at once, and answer with the frames that are most likely to be inside.

    A span's log odds are its evidence above the level plus a bonus for each end on a cut. That is a
    term for the start plus a term for the end, so the sum over all spans that cover a frame is the
    product of two running sums.
    """
    curve, lengths = evidence[low:high], timeline.lengths[low:high]
    peak = curve.max()
    contrast = max(peak - mean, 0)
    level = peak - (1 - _LEVEL) * contrast
    odds = _GAIN * (curve - level) * lengths / (contrast + _NOISE)
    absences = _runs(curve < peak - _ABSENCE_DROP)
    lasting = np.diff(timeline.edges[low + absences])[:, 0] >= _ABSENCE_SECONDS
    odds[absences[lasting, 0]] = -1e4  # no span reaches across

    total = np.append(0, np.cumsum(odds))
    bonus = _CUT_BONUS * timeline.cuts[low : high + 1]
    for edge, at_end in ((0, low == 0), (-1, high == len(evidence))):
        if at_end and curve[edge] < peak - _OVER_DROP:
            bonus[edge] = 0
    started = np.logaddexp.accumulate(bonus - total)[:-1]
    ends_later = np.logaddexp.accumulate((bonus + total)[::-1])[::-1][1:]
    inside = np.exp(started + ends_later - (started + ends_later).max())

    runs = _runs(inside > _KEEP)
    mass = np.append(0, np.cumsum(inside * lengths))
    first, stop = runs[np.argmax(mass[runs[:, 1]] - mass[runs[:, 0]])]
    return low + int(first), low + int(stop)


def _runs(mask: np.ndarray) -> np.ndarray:
    """(runs, 2): the first and one past the last of each run of true values."""
    padded = np.concatenate(([False], mask, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
