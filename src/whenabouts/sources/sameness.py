"""Whether a picture shows the very thing that examples show. The benchmark `named-things` measures it."""

from collections.abc import Sequence

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.odds import all_log_odds, log_odds, probabilities
from whenabouts.core.types import Floats

# Distances in `looks_basis` at which a picture is just shown: to examples from the same camera, and from elsewhere.
NEAR_REACH, FAR_REACH = 0.0222, 0.032
_BLUR = 0.003  # no two pictures are nearer than this
_PER_LOG_DISTANCE = 6.2  # log odds
_BEYOND_THE_BEST = 1.35  # a thing looks otherwise elsewhere, but what fits far worse than the best is another


def distances(looks: Floats, examples: Floats) -> Floats:
    """(pictures,) between that to the nearest example and that to their mean."""
    squares = np.vecdot(looks, looks)[:, None] + np.vecdot(examples, examples) - 2 * looks @ examples.T
    to_mean = np.linalg.norm(looks - examples.mean(axis=0), axis=1)
    return np.asarray((np.sqrt(squares.min(axis=1).clip(0)) + to_mean) / 2 + _BLUR)


def far_reach(apart: Floats) -> float:
    return float(np.clip(_BEYOND_THE_BEST * apart.min(initial=np.inf), NEAR_REACH, FAR_REACH))


def sameness(apart: Floats, reach: float) -> Floats:
    """Log odds."""
    return np.asarray(_PER_LOG_DISTANCE * np.log(reach / apart) + log_odds(DEFAULT_MIN_SCORE))


def unless_nearer(odds: Floats, apart: Floats, others: Sequence[Floats]) -> Floats:
    """Lower where one of the `others`, which are distances to what it is not, is less."""
    nearest = np.min([apart, *others], axis=0)
    return np.asarray(odds - 2 * _PER_LOG_DISTANCE * np.log(apart / nearest))


def otherness(chances: Floats | float) -> Floats:
    """The chance that it is another. It passes the usual threshold just where the chance of being the same does not."""
    return probabilities(2 * log_odds(DEFAULT_MIN_SCORE) - all_log_odds(np.asarray(chances)))
