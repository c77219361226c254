"""The probability that an event is in a proposed span. `benchmarks/calibrate.py` fits the constants."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.grounding.spans import Proposal
from whenabouts.grounding.timeline import Evidence, Timeline

DEFAULT_MIN_SCORE = 0.4  # present and absent events are told right about equally often
_PLAIN_SECONDS, _ODDS_POWER, _HIGHEST_THRESHOLD = 3600, 0.7, 0.8  # past that, most real events would be hidden

# Log odds.
_BIAS = -1.261
PER_LOGIT = 0.406
PER_SPECIFICITY = 15.91
_PER_LOG_SCENE = -1.066  # the best of many scenes is high by luck more often than the best of a few
_PER_SHORTFALL = -0.088  # for each logit that the video's best span has more

_FEWEST_SCENES = 6  # below this, near misses (a dog for a cat) would pass, and the fitted data has few of those
FLOOR = 3.0  # logits: a span with less has almost no chance, and is not proposed

_SMOOTHING = np.exp(-0.5 * np.arange(-2, 3) ** 2)


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return float(np.log(bounded / (1 - bounded)))


def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def threshold(seconds: float) -> float:
    """The default least score, for a search of so much video: the more there is, the more scores high by luck."""
    odds = DEFAULT_MIN_SCORE / (1 - DEFAULT_MIN_SCORE) * max(seconds / _PLAIN_SECONDS, 1) ** _ODDS_POWER
    return round(min(odds / (1 + odds), _HIGHEST_THRESHOLD), 2)


def probabilities(proposals: Sequence[Proposal], timeline: Timeline, evidence: Evidence) -> list[float]:
    weights = _BIAS, PER_LOGIT, PER_SPECIFICITY, _PER_LOG_SCENE, _PER_SHORTFALL
    logits = measure(proposals, timeline, evidence) @ weights
    scores: list[float] = np.round(1 / (1 + np.exp(-logits)), 6).clip(1e-6).tolist()
    for index, proposal in enumerate(proposals):
        if proposal.parent is not None and scores[index] > scores[proposal.parent]:
            scores[index] = 0.999 * scores[proposal.parent]
    return scores


def measure(proposals: Sequence[Proposal], timeline: Timeline, evidence: Evidence) -> Floats:
    """(proposals, 5): what each of the constants above is multiplied by."""
    peaks = np.array([_peak(evidence.whether[proposal.first : proposal.stop]) for proposal in proposals])
    best = peaks[[proposal.parent is None for proposal in proposals]].max()
    specificity = [timeline.specificity(proposal.first, proposal.stop, evidence.sentence) for proposal in proposals]
    return np.column_stack(
        np.broadcast_arrays(1, peaks, specificity, _log_scenes(timeline), np.maximum(best - peaks, 0))
    )


def prior(timeline: Timeline) -> float:
    """The log odds of a span with no evidence and no specificity."""
    return _BIAS + _PER_LOG_SCENE * _log_scenes(timeline)


def _log_scenes(timeline: Timeline) -> float:
    return float(np.log(max(timeline.scenes, _FEWEST_SCENES)))


def _peak(evidence: Floats) -> float:
    # Smoothed against lucky frames, but only inside the span, so that a brief event is not watered down.
    weights = np.convolve(np.ones(len(evidence)), _SMOOTHING)
    return float((np.convolve(evidence, _SMOOTHING) / weights)[2:-2].max())
