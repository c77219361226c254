"""Between chances and log odds."""

import numpy as np

from whenabouts.core.types import Floats


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return float(np.log(bounded / (1 - bounded)))


def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def probabilities(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -20, 20))))


def all_log_odds(chances: Floats) -> Floats:
    bounded = np.clip(chances, 1e-6, 1 - 1e-6)
    return np.asarray(np.log(bounded / (1 - bounded)))
