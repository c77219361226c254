"""Average precision as ActivityNet's detection evaluator defines it, which HT-Step and QVHighlights both use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Floats, Span


def match(spans: Sequence[Span], truths: Sequence[Span], thresholds: Sequence[float]) -> NDArray[np.bool_]:
    """(thresholds, spans): each span in turn takes the free truth that it overlaps best, if that is enough."""
    hits = np.zeros((len(thresholds), len(spans)), dtype=bool)
    taken: list[set[int]] = [set() for _ in thresholds]
    for column, span in enumerate(spans):
        overlaps = sorted(
            ((span.iou(truth), at) for at, truth in enumerate(truths) if span.overlap(truth)), reverse=True
        )
        for row, least in enumerate(thresholds if overlaps else ()):
            free = next((at for iou, at in overlaps if iou >= least and at not in taken[row]), None)
            if free is not None:
                taken[row].add(free)
                hits[row, column] = True
    return hits


def average_precision(hits: NDArray[np.bool_], truths: Floats | int, weights: Floats | None = None) -> Floats:
    """Over the last axis, which is in order of falling score. A prediction counts `weights` times."""
    counted = np.ones(hits.shape) if weights is None else weights
    found = counted * hits
    precision = np.cumsum(found, axis=-1) / np.maximum(np.cumsum(counted, axis=-1), 1)
    best_from_here = np.maximum.accumulate(precision[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray((found * best_from_here).sum(axis=-1) / truths)
