"""The probability that an event is in a proposed span. `benchmarks/calibrate.py` fits the constants."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.grounding.spans import Proposal

DEFAULT_MIN_SCORE = 0.4  # present and absent events are told right about equally often

_SLOPE, _MIDPOINT = 0.45, 11.0  # log odds for each logit, and the logits at even odds
_SHORTFALL_SLOPE = 0.3  # for each logit that the video's best span has more
FLOOR = _MIDPOINT - 4 / _SLOPE  # the evidence for about 2%: weaker spans are not proposed

_SMOOTHING = np.exp(-0.5 * np.arange(-2, 3) ** 2)


def probabilities(proposals: Sequence[Proposal], evidence: Floats) -> list[float]:
    peaks, shortfalls = measure(proposals, evidence)
    log_odds = _SLOPE * (peaks - _MIDPOINT) - _SHORTFALL_SLOPE * shortfalls
    scores: list[float] = (1 / (1 + np.exp(-log_odds))).tolist()
    for index, proposal in enumerate(proposals):
        if proposal.parent is not None:
            scores[index] = min(scores[index], scores[proposal.parent])
    return scores


def measure(proposals: Sequence[Proposal], evidence: Floats) -> tuple[Floats, Floats]:
    """Each span's peak evidence, and how far that is below the best span's."""
    peaks = np.array([_peak(evidence[proposal.first : proposal.stop]) for proposal in proposals])
    best = peaks[[proposal.parent is None for proposal in proposals]].max()
    return peaks, np.maximum(best - peaks, 0)


def _peak(evidence: Floats) -> float:
    # Smoothed against lucky frames, but only inside the span, so that a brief event is not watered down.
    weights = np.convolve(np.ones(len(evidence)), _SMOOTHING)
    return float((np.convolve(evidence, _SMOOTHING) / weights)[2:-2].max())
