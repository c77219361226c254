"""The chance that a sighting is of what a sentence describes. The benchmark `fit-objects` fits it."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.objects.measures import Measures
from whenabouts.sources.objects.paths import Paths

_PER_LOG_HOUR, _MOST_HOURS = 0.5, 13.0  # past that, most real events would be hidden
_PER_LOG_SCENE = 1.7


def luck(hours: float, scenes: float) -> float:
    """The log odds that a description loses, since the more is searched, the more fits by chance."""
    return float(_PER_LOG_HOUR * np.log(np.clip(hours, 1, _MOST_HOURS)) + _PER_LOG_SCENE * np.log(max(scenes, 1)))


# From the odds of one sighting to those that a user is shown. Each camera was left out of the fit in turn.
_SLOPE, _BIAS = 0.7, -0.65
_RIVALRY, _CLEAR_ODDS = 0.5, 2.0  # what falls short of the best, or of this, loses so much more


def chances_from(measures: Measures, prior: Floats, paths: Paths, luck: float, lasts: bool) -> Floats:
    """`lasts` if it is of how something looks, which the sightings around share, and not of what it does."""
    weights = fitted_weights()
    odds = sum(weights[name] * value for name, value in measures.items()) + np.zeros(len(prior))
    odds = paths.smoothed(paths.smoothed(paths.smoothed(odds))) if lasts else odds
    # If a description is true of anything, it is most likely true of what fits it best.
    best = min(paths.smoothed(odds + np.log(prior.clip(1e-6))).max(), _CLEAR_ODDS)
    odds = _SLOPE * odds + _RIVALRY * np.minimum(odds - best, 0) + _BIAS - luck
    return np.asarray(1 / (1 + np.exp(-odds.clip(-20, 20))))


@cache
def fitted_weights() -> dict[str, float]:
    return dict(json.loads(files("whenabouts").joinpath("data/object_scorer.json").read_text("utf-8")))
