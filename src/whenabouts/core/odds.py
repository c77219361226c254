"""Between chances and log odds."""

import numpy as np


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return float(np.log(bounded / (1 - bounded)))


def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))
