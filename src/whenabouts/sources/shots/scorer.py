"""The chance that a span is right, from its measures. The benchmark `fit-scorer` fits it."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.odds import log_odds
from whenabouts.core.types import Floats
from whenabouts.sources.shots.measures import Measures
from whenabouts.sources.shots.searched import Searched

KNEE = log_odds(DEFAULT_MIN_SCORE)


@dataclass(frozen=True)
class Scorer:
    """A logistic regression with a bend. Each number has a value for a word, for a sentence and for a picture."""

    weights: dict[str, list[float]]
    # The share of the slope that is lost above the knee in a crowded search, where a good fit often has a twin.
    bend: list[float]

    def weight(self, name: str, form: Floats) -> float:
        return float(form @ self.weights[name])

    def total(self, measures: Measures, form: Floats) -> Floats:
        return np.asarray(sum(self.weight(name, form) * value for name, value in measures.items()), np.float64)

    def bent(self, total: Floats, form: Floats, searched: Searched) -> Floats:
        """The log odds."""
        return np.asarray(total - form @ self.bend * searched.crowding * np.maximum(total - KNEE, 0))

    def chances(self, measures: Measures, form: Floats, searched: Searched) -> Floats:
        odds = self.bent(self.total(measures, form), form, searched).clip(-13, 13)
        return np.asarray(np.round(1 / (1 + np.exp(-odds)), 6))


@cache
def fitted_scorer() -> Scorer:
    return Scorer(**json.loads(files("whenabouts").joinpath("data/scorer.json").read_text("utf-8")))
