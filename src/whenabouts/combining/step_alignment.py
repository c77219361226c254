"""Places a list of steps together: each tends to follow the one before it, unless the video says otherwise."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from whenabouts.combining import constants
from whenabouts.core.types import Floats, Moment


def in_order(steps: Sequence[Sequence[Moment]], duration: float, all_shown: bool) -> list[list[Moment]]:
    """Rerank each step's moments, which come best first. The first then scores the chance that the step is shown.

    It is a hidden Markov model whose state is the last moment placed, which an absent step leaves as it is.
    """
    steps = [moments[: constants.STEP_CANDIDATES] for moments in steps]
    odds = [_odds(moments) * (constants.PARAGRAPH_ODDS if all_shown else 1) for moments in steps]
    ends = np.array([(0, 0), *((moment.start, moment.end) for moments in steps for moment in moments)])
    bounds = np.cumsum([1, *map(len, steps)])
    follows = [
        _follows(ends[:first], ends[first:stop], duration / len(steps)) * duration for first, stop in pairwise(bounds)
    ]

    passes = [
        _posteriors([(jump + (1 - jump) * ratio) * own for ratio, own in zip(follows, odds, strict=True)])
        for jump in constants.JUMP_PROBABILITIES
    ]
    log_weights = np.log(constants.JUMP_PRIORS) + [log_likelihood for log_likelihood, _ in passes]
    weights = np.exp(log_weights - np.logaddexp.reduce(log_weights))
    probabilities = weights @ np.array([posteriors for _, posteriors in passes])
    return [
        _reranked(moments, probabilities[first:stop])
        for moments, (first, stop) in zip(steps, pairwise(bounds), strict=True)
    ]


def _odds(moments: Sequence[Moment]) -> Floats:
    """Against the step being absent. They share the best one's, so that many weak guesses do not add up to a find."""
    scores = np.clip([moment.score for moment in moments], 1e-6, 1 - 1e-6)
    odds = scores / (1 - scores)
    return np.asarray(odds[0] * odds / odds.sum())


def _follows(earlier: Floats, later: Floats, usual_gap: float) -> Floats:
    """(earlier, later): the density of a step's middle, per second, given the step that it follows."""
    gaps = later.mean(axis=1) - earlier[:, 1:]
    return np.asarray((gaps > 0) * usual_gap / (usual_gap + np.abs(gaps)) ** 2)


def _posteriors(moves: Sequence[Floats]) -> tuple[float, Floats]:
    """The log likelihood, and each moment's chance. `moves[k]` weighs going from any earlier moment to step k's."""
    forward, placed, totals = np.ones(1), [], []
    for move in moves:
        forward = np.append(forward, forward @ move)
        totals.append(forward.sum())
        forward /= totals[-1]
        placed.append(forward[len(move) :])

    backward, probabilities = np.ones(len(forward)), np.zeros(len(forward))
    for move, arrived, total in reversed(list(zip(moves, placed, totals, strict=True))):
        onward = backward[len(move) :]
        probabilities[len(move) : len(backward)] = arrived * onward
        backward = (backward[: len(move)] + move @ onward) / total
    return float(np.log(totals).sum()), probabilities


def _reranked(moments: Sequence[Moment], probabilities: Floats) -> list[Moment]:
    scores = np.clip(probabilities.sum() * probabilities / probabilities.max(), 1e-6, 1)
    return [replace(moments[at], score=round(float(scores[at]), 6)) for at in np.argsort(-probabilities, kind="stable")]
