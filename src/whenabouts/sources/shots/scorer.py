"""The chance that a span is right, from its measures. The benchmark `fit-scorer` fits it."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots.measures import Measures


@dataclass(frozen=True)
class Scorer:
    """A logistic regression with a bend. Each number has a value for a word, for a sentence and for a picture."""

    weights: dict[str, list[float]]
    # Past a point, a better fit says less: what fits a sentence very well often has a twin.
    bend: list[float]  # the share of the slope that is lost
    knee: list[float]

    def weight(self, name: str, form: Floats) -> float:
        return float(form @ self.weights[name])

    def total(self, measures: Measures, form: Floats) -> Floats:
        return np.asarray(sum(self.weight(name, form) * value for name, value in measures.items()), np.float64)

    def log_odds(self, total: Floats, form: Floats) -> Floats:
        return np.asarray(total - form @ self.bend * np.logaddexp(0, total - form @ self.knee))

    def chances(self, measures: Measures, form: Floats) -> Floats:
        odds = self.log_odds(self.total(measures, form), form).clip(-13, 13)
        return np.asarray(np.round(1 / (1 + np.exp(-odds)), 6))


@cache
def fitted_scorer() -> Scorer:
    return Scorer(**json.loads(files("whenabouts").joinpath("data/scorer.json").read_text("utf-8")))
