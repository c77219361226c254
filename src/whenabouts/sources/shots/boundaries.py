"""Moves a span's ends to where the picture stops looking like its best frames.

A curve of evidence finds an event, but blurs its ends: it spills over the cuts around a brief shot, and stops early in
a long one.
"""

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.timeline import Frames, Timeline, running_sum


def refine_boundaries(timeline: Timeline, curve: Floats, mean: float, proposed: Frames, bounds: Frames) -> Frames:
    """The best of all spans within `bounds` whose ends are near those `proposed`."""
    first, stop = proposed
    low, high = max(first - constants.BOUNDARY_FRAMES, bounds[0]), min(stop + constants.BOUNDARY_FRAMES, bounds[1])
    firsts, stops = (
        np.arange(low, min(first + constants.BOUNDARY_FRAMES, stop))[:, None],
        np.arange(max(stop - constants.BOUNDARY_FRAMES, first), high) + 1,
    )
    starts, ends, (start, end) = timeline.edges[firsts], timeline.edges[stops], timeline.edges[[first, stop]]
    lengths, shared = np.maximum(ends - starts, 1e-3), np.minimum(ends, end) - np.maximum(starts, start)

    def summed(per_second: Floats) -> Floats:
        totals = running_sum(per_second * timeline.lengths[low:high])
        return np.asarray(totals[stops - low] - totals[firsts - low])

    peak, cuts = curve[first:stop].max(), timeline.cuts
    contrast, best = max(peak - mean, 0), np.exp((curve[first:stop] - peak) / constants.BEST_FRAME_DROP)
    similar_seconds = summed(np.minimum(timeline.similarity_to(low, high, first, best) / constants.FULL_SIMILARITY, 1))
    gains = (
        constants.PER_CUT * (cuts[firsts] + cuts[stops])
        + constants.PER_WEAK_SECOND * summed(peak - curve[low:high]) / (contrast + constants.BOUNDARY_NOISE)
        + constants.PER_SIMILAR_SECOND * similar_seconds
        + constants.PER_MEAN_SIMILARITY * cuts[low : high + 1].mean() * similar_seconds / lengths
    )
    scores = shared / (lengths + end - start - shared) + gains * contrast**2 / (
        contrast**2 + constants.HALF_CLEAR_CONTRAST**2
    )
    row, column = np.unravel_index(np.where(firsts < stops, scores, -np.inf).argmax(), scores.shape)
    return int(firsts[row, 0]), int(stops[column])
