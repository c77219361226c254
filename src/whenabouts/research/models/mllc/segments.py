"""Cuts a window of video into equal segments, whose runs are the candidate moments."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Floats, Request, Span, Track
from whenabouts.research.models.mllc.settings import SegmentSettings

_STRETCH = 1.5  # a video up to this many windows long is taken whole


@cache
def runs(count: int) -> NDArray[np.int64]:
    """(moments, 2): the first and the last segment of each. Shortest first, so the last is the whole window."""
    return np.array([(first, first + more) for more in range(count) for first in range(count - more)])


def as_span(moment: int, window: Span, count: int) -> Span:
    first, last = runs(count)[moment].tolist()
    start, end = (window.start + window.length * edge / count for edge in (first, last + 1))
    return Span(round(start, 3), round(end, 3))


def ious(span: Span, window: Span, count: int) -> Floats:
    """(moments,). An instant is taken as one segment long."""
    step = window.length / count
    starts, ends = (window.start + step * (runs(count) + np.array([0, 1]))).T
    start, end = (span.start, span.end) if span.length else (span.start - step / 2, span.end + step / 2)
    overlaps = np.maximum(np.minimum(ends, end) - np.maximum(starts, start), 0)
    return np.asarray(overlaps / (np.maximum(ends, end) - np.minimum(starts, start)))


def pool(track: Track, window: Span, count: int) -> Floats:
    """(segments, width): the mean vector of each, or zeros past the video's end."""
    own, edges = track.edges, np.linspace(window.start, window.end, count + 1)
    first = max(int(np.searchsorted(own, window.start, "right")) - 1, 0)
    stop = min(int(np.searchsorted(own, window.end)), len(track.vectors))
    shared = np.minimum(edges[1:, None], own[first + 1 : stop + 1]) - np.maximum(edges[:-1, None], own[first:stop])
    weights = np.maximum(shared, 0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return np.asarray(weights.astype(np.float32) @ track.vectors[first:stop])


def windows(duration: float, request: Request, settings: SegmentSettings) -> list[Span]:
    """A long video is pruned to windows that overlap by half: a moment and its context must share one."""
    if request.candidates:
        return [Span(0, max(span.end for span in request.candidates))]
    length = settings.count * (settings.seconds or math.inf)
    if duration <= _STRETCH * length:
        return [Span(0, duration)]
    starts = np.linspace(0, duration - length, math.ceil(2 * duration / length) - 1)
    return [Span(start, start + length) for start in starts.tolist()]


def training_window(shown: Span, choices: list[Span], duration: float, rng: np.random.Generator) -> Span:
    """Any window that holds `shown`, of the length that `choices` have."""
    if len(choices) == 1:
        return choices[0]
    length = min(max(choices[0].length, shown.length), duration)
    low, high = np.clip([shown.end - length, shown.start], 0, duration - length)
    start = float(low + (high - low) * rng.random())
    return Span(start, start + length)
