"""The scores that checkpoints with `proposals: frames` have learnt from. No change here may alter an answer."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats, unit
from whenabouts.sources.shots.spans import Proposal
from whenabouts.sources.shots.timeline import Timeline, smoothed_peak

# For the bias, the peak, the specificity, the log of the scenes, and the peak's shortfall from the best.
_WEIGHTS = -1.261, 0.406, 15.91, -1.066, -0.088
_SPECIFICITY_MARGIN, _FEWEST_SCENES = 0.15, 6


def caption_scores(proposals: Sequence[Proposal], timeline: Timeline, curve: Floats, special: Floats) -> list[float]:
    """`special` is what sets the sentence apart from others, at unit length."""
    peaks = np.array([smoothed_peak(curve[one.first : one.stop]) for one in proposals])
    best = peaks[[one.parent is None for one in proposals]].max()
    apart = (unit(timeline.vectors[one.first : one.stop].mean(axis=0)) - unit(timeline.mean_frame) for one in proposals)
    specificity = [float(one @ special - _SPECIFICITY_MARGIN * np.linalg.norm(one)) for one in apart]
    log_scenes = float(np.log(max(timeline.scenes, _FEWEST_SCENES)))
    measures = np.column_stack(np.broadcast_arrays(1, peaks, specificity, log_scenes, np.maximum(best - peaks, 0)))
    scores: list[float] = np.round(1 / (1 + np.exp(-(measures @ _WEIGHTS))), 6).clip(1e-6).tolist()
    return scores
