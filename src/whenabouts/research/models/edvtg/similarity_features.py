"""Ours: what the decoder is told about each cell of time, apart from what the frames show."""

import numpy as np

from whenabouts.core.types import Floats, Span, Track, unit
from whenabouts.research.models.edvtg.proposals import Proposals

CURVE_CUES, START_CUES = 8, 4
CUES = CURVE_CUES + START_CUES + 1  # and the window's length

_LOGITS = 8.0  # about how far a curve rises at an event
_NOISE = 2.0  # logits
_SCENE_CELLS = 6


def cell_edges(window: Span, cells: int, track: Track, cuts: Floats) -> tuple[Floats, Floats]:
    """Even edges, each moved to the strongest cut within half a cell; and the strength of the cut at each."""
    edges, strengths = np.linspace(window.start, window.end, cells + 1), np.zeros(cells + 1)
    nearest = np.rint((track.edges - window.start) / window.length * cells).astype(int)
    inside = np.flatnonzero((nearest >= 0) & (nearest <= cells))
    weakest_first = inside[np.argsort(cuts[inside], kind="stable")]
    edges[nearest[weakest_first]] = track.edges[weakest_first]
    strengths[nearest[weakest_first]] = cuts[weakest_first]
    edges[[0, -1]] = window.start, window.end
    return edges, strengths


def cell_means(values: Floats, track: Track, edges: Floats) -> Floats:
    """`values` has a row for each of the track's. The first and last rows reach as far as they must."""
    bounds = np.concatenate([[-np.inf], track.edges[1:-1], [np.inf]])
    first, stop = np.searchsorted(bounds, edges[0], "right") - 1, np.searchsorted(bounds, edges[-1], "left")
    ends = np.clip(bounds[first : stop + 1], edges[:-1, None], edges[1:, None])
    shares = np.diff(ends, axis=1) + 1e-12
    return np.asarray((shares / shares.sum(axis=1, keepdims=True)).astype(np.float32) @ values[first:stop])


def curve_cues(proposals: Proposals, track: Track, edges: Floats, cuts: Floats, vectors: Floats) -> Floats:
    """(cells, CURVE_CUES). `vectors` are the cells' own."""
    curve = cell_means(proposals.curve, track, edges)
    peak, mean = curve.max(), curve.mean()
    total = np.cumsum(np.pad(vectors, ((1, 0), (0, 0))), axis=0)
    at = np.arange(1, len(vectors))
    before = unit(total[at] - total[np.maximum(at - _SCENE_CELLS, 0)])
    after = unit(total[np.minimum(at + _SCENE_CELLS, len(vectors))] - total[at])
    change = np.pad(np.sqrt(np.maximum(1 - np.vecdot(before, after), 0)), 1)
    heights = curve / _LOGITS, (curve - peak) / _LOGITS, 2 * (curve - mean) / (peak - mean + _NOISE)
    changes = 3 * cuts[:-1], 3 * cuts[1:], 3 * change[:-1], 3 * change[1:]
    return np.column_stack([*heights, *changes, _likeness(vectors, vectors[curve.argmax()])])


def start_cues(start: Span, edges: Floats, vectors: Floats) -> Floats:
    """(cells, START_CUES)"""
    inside = np.diff(np.clip(edges, start.start, start.end)) / np.maximum(np.diff(edges), 1e-9)
    middles, reach = (edges[:-1] + edges[1:]) / 2, (edges[-1] - edges[0]) / 8
    distances = (np.tanh((middles - end) / reach) for end in (start.start, start.end))
    return np.column_stack([inside, *distances, _likeness(vectors, unit(inside @ vectors))])


def _likeness(vectors: Floats, other: Floats) -> Floats:
    return np.asarray(4 * (vectors @ other) - 3)
