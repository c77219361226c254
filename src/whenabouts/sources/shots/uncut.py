"""In one unchanging place, a sentence's curve is nearly flat. What the picture does then says more about when."""

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.timeline import Timeline

_FEWEST_FRAMES = 8
_SMOOTHING = 0.2, 0.6, 0.2


def is_uncut(timeline: Timeline) -> bool:
    """The cuts within one film's scene are weak, but there are many."""
    if len(cuts := timeline.cuts[1:-1]) < _FEWEST_FRAMES:
        return False
    return not has_a_cut(timeline) and bool(np.quantile(cuts, 0.75) < constants.USUAL_CUT_LEVEL)


def has_a_cut(timeline: Timeline) -> bool:
    return bool((timeline.cuts[1:-1] >= constants.STRONGEST_CUT_LEVEL).any())


def sharpened(curve: Floats, vectors: Floats) -> Floats:
    """Raised where the picture moves, where it is unusual, and where it looks like the best frames."""
    apart, steps = vectors - vectors.mean(axis=0), 1 - np.vecdot(vectors[1:], vectors[:-1])
    motion = _standard(np.convolve(np.pad(steps, 1, "edge"), (1, 1), "valid")).clip(-2, 2)
    curve = curve + constants.PER_MOTION * motion + constants.PER_ODDITY * _standard(np.linalg.norm(apart, axis=1))
    best = np.exp(curve - curve.max()).astype(np.float32) @ apart
    curve = curve + constants.FEEDBACK_SHARE * curve.std() * _standard(apart @ best)
    return np.convolve(np.pad(curve, 1, "edge"), _SMOOTHING, "valid")


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() + 1e-4))
