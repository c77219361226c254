"""Moves a span's ends to where the picture stops looking like its best frames.

A curve of evidence finds an event, but blurs its ends: it spills over the cuts around a brief shot, and stops early in
a long one.
"""

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.grounding.timeline import Frames, Timeline

_REACH = 20  # frames that an end may move
_BEST_WITHIN = 1.5  # logits below the peak: the frames that show what the event looks like
_ALIKE = 0.6  # this like those frames, or more, counts in full, since a shot changes as it goes
_HALF_CLEAR = 6.0  # logits above the video's mean: under this, the best frames may not be the event at all
_NOISE = 2.0  # logits

# In IoU with the rough span. Fitted on `reels-train`, `activitynet` and half of `charades-features`.
_PER_CUT = 1.16
_PER_LIKE_SECOND = 0.069
_PER_WEAK_SECOND = -0.031
_PER_MEAN_LIKENESS = 4.4  # times how often the picture is cut


def fit_ends(timeline: Timeline, evidence: Floats, mean: float, rough: Frames, bounds: Frames) -> Frames:
    """The best of all spans within `bounds` whose ends are near those of `rough`."""
    first, stop = rough
    low, high = max(first - _REACH, bounds[0]), min(stop + _REACH, bounds[1])
    firsts, stops = np.arange(low, min(first + _REACH, stop))[:, None], np.arange(max(stop - _REACH, first), high) + 1
    starts, ends, (start, end) = timeline.edges[firsts], timeline.edges[stops], timeline.edges[[first, stop]]
    lengths, shared = np.maximum(ends - starts, 1e-3), np.minimum(ends, end) - np.maximum(starts, start)

    def summed(per_second: Floats) -> Floats:
        totals = np.append(0, np.cumsum(per_second * timeline.lengths[low:high]))
        return np.asarray(totals[stops - low] - totals[firsts - low])

    peak, cuts = evidence[first:stop].max(), timeline.cuts
    contrast, best = max(peak - mean, 0), np.exp((evidence[first:stop] - peak) / _BEST_WITHIN)
    like_seconds = summed(np.minimum(timeline.likeness(low, high, first, best) / _ALIKE, 1))
    gains = (
        _PER_CUT * (cuts[firsts] + cuts[stops])
        + _PER_WEAK_SECOND * summed(peak - evidence[low:high]) / (contrast + _NOISE)
        + _PER_LIKE_SECOND * like_seconds
        + _PER_MEAN_LIKENESS * cuts[low : high + 1].mean() * like_seconds / lengths
    )
    scores = shared / (lengths + end - start - shared) + gains * contrast**2 / (contrast**2 + _HALF_CLEAR**2)
    row, column = np.unravel_index(np.where(firsts < stops, scores, -np.inf).argmax(), scores.shape)
    return int(firsts[row, 0]), int(stops[column])
