"""Metrics as functions of a weight for each query, so that one definition gives both a figure and its bootstrap."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from whenabouts.core.types import Floats

K = TypeVar("K")

Statistic = Callable[[Floats], Floats]  # weights (samples, queries) to figures (samples,), NaN where undefined

RESAMPLES, _AT_ONCE = 1000, 100


@dataclass(frozen=True)
class Figure:
    value: float
    interval: tuple[float, float] | None  # 95%; None with a single video


def percent(values: ArrayLike, among: ArrayLike = True) -> Statistic:
    """The mean of `values` over the queries marked in `among`."""
    scaled = 100 * np.asarray(values, dtype=np.float64)
    mask = np.broadcast_to(np.asarray(among, dtype=np.float64), scaled.shape)
    columns = np.column_stack([scaled * mask, mask])
    return lambda weights: np.divide(*(weights @ columns).T)


def mean_of(statistics: Sequence[Statistic]) -> Statistic:
    """Unweighted, over those that are defined."""

    def mean(weights: Floats) -> Floats:
        figures = np.array([statistic(weights) for statistic in statistics])
        return np.asarray(np.nansum(figures, axis=0) / np.isfinite(figures).sum(axis=0))

    return mean


def among(statistic: Statistic, mask: ArrayLike) -> Statistic:
    return lambda weights: statistic(weights * np.asarray(mask))


def difference(first: Statistic, second: Statistic) -> Statistic:
    return lambda weights: first(weights) - second(weights)


def auroc(scores: ArrayLike, is_present: ArrayLike) -> Statistic:
    """The chance that a present event outscores an absent one, with ties counting half."""
    values, mask = np.asarray(scores), np.asarray(is_present, dtype=bool)
    present, absent = np.flatnonzero(mask), np.flatnonzero(~mask)
    absent = absent[np.argsort(values[absent])]
    below, not_above = (np.searchsorted(values[absent], values[present], side) for side in ("left", "right"))

    def area(weights: Floats) -> Floats:
        running = np.pad(np.cumsum(weights[:, absent], axis=1), ((0, 0), (1, 0)))
        wins = (weights[:, present] * (running[:, below] + running[:, not_above]) / 2).sum(axis=1)
        return np.asarray(wins / (weights[:, present].sum(axis=1) * running[:, -1]))

    return area


@np.errstate(invalid="ignore", divide="ignore")
def estimate(statistics: Mapping[K, Statistic], videos: Sequence[str]) -> dict[K, Figure]:
    """`videos` names each query's. Videos are resampled whole, since the queries of one are not independent."""
    values = {key: float(statistic(np.ones((1, len(videos))))[0]) for key, statistic in statistics.items()}
    draws: dict[K, list[Floats]] = {key: [] for key, value in values.items() if np.isfinite(value)}
    for weights in _resampled(videos):
        for key, figures in draws.items():
            figures.append(statistics[key](weights))
    return {key: Figure(values[key], _interval(figures)) for key, figures in draws.items()}


def _resampled(videos: Sequence[str]) -> Iterator[Floats]:
    names, video_of = np.unique(videos, return_inverse=True)
    random = np.random.default_rng(0)
    for _ in range(RESAMPLES // _AT_ONCE if len(names) > 1 else 0):
        picks = random.integers(len(names), size=(_AT_ONCE, len(names)))
        yield np.array([np.bincount(pick, minlength=len(names)) for pick in picks], dtype=np.float64)[:, video_of]


def _interval(figures: list[Floats]) -> tuple[float, float] | None:
    if not figures:
        return None
    low, high = np.nanpercentile(np.concatenate(figures), [2.5, 97.5])
    return float(low), float(high)
