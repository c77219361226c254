"""The probability that an event is in a proposed span."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.types import Floats
from whenabouts.query.subjects import meaning_stems
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.spans import Proposal
from whenabouts.sources.shots.timeline import Curves, Timeline

_PLAIN_SECONDS, _ODDS_POWER, _HIGHEST_THRESHOLD = 3600, 0.7, 0.8  # past that, most real events would be hidden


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


@lru_cache(maxsize=1024)
def brevity(event: str) -> float:
    """0 from a few words on. "A dog" fits no picture as well as a whole caption fits its own."""
    return float(np.log(max(constants.CAPTION_WORDS / max(len(meaning_stems(event)), 1), 1)))


def probabilities(proposals: Sequence[Proposal], timeline: Timeline, curves: Curves) -> list[float]:
    weights = (
        constants.SCORE_BIAS,
        constants.PER_LOGIT,
        constants.PER_SPECIFICITY,
        constants.PER_LOG_SCENE,
        constants.PER_SHORTFALL,
    )
    logits = measure(proposals, timeline, curves) @ weights
    scores: list[float] = np.round(1 / (1 + np.exp(-logits)), 6).clip(1e-6).tolist()
    for index, proposal in enumerate(proposals):
        if proposal.parent is not None and scores[index] > scores[proposal.parent]:
            scores[index] = 0.999 * scores[proposal.parent]
    return scores


def measure(proposals: Sequence[Proposal], timeline: Timeline, curves: Curves) -> Floats:
    """(proposals, 5): what each weight of the score is multiplied by."""
    peaks = np.array([smoothed_peak(curves.presence[proposal.first : proposal.stop]) for proposal in proposals])
    best = peaks[[proposal.parent is None for proposal in proposals]].max()
    specificity = timeline.specificities(((one.first, one.stop) for one in proposals), curves.sentence)
    return np.column_stack(
        np.broadcast_arrays(1, peaks, specificity, _log_scenes(timeline), np.maximum(best - peaks, 0))
    )


def prior(timeline: Timeline) -> float:
    """The log odds of a span with no evidence and no specificity."""
    return constants.SCORE_BIAS + constants.PER_LOG_SCENE * _log_scenes(timeline)


def _log_scenes(timeline: Timeline) -> float:
    return float(np.log(max(timeline.scenes, constants.FEWEST_SCENES)))


def smoothed_peak(curve: Floats) -> float:
    # Smoothed against lucky frames, but only inside the span, so that a brief event is not watered down.
    weights = np.convolve(np.ones(len(curve)), _SMOOTHING)
    return float((np.convolve(curve, _SMOOTHING) / weights)[2:-2].max())
