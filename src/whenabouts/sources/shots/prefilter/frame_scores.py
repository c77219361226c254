"""Scores each frame as a span of its own. That is linear in the query, so a scan can do it."""

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.prefilter.scan import Batch
from whenabouts.sources.shots.prefilter.summary import FULL_LINK


def best_frames(batch: Batch, sentences: Floats, logit_scale: float) -> Floats:
    """(videos,) the log odds of the frame that best fits any sentence.

    The batch was scanned with `sentences`, from which the mean background sentence has been taken.
    """
    per_specificity = constants.PER_SPECIFICITY / np.linalg.norm(sentences, axis=1, keepdims=True)
    frames = (constants.PER_LOGIT * logit_scale + per_specificity) * batch.products + batch.frames["offset"]
    smoothed = smooth_within_shots(frames, batch.frames["link"][1:] * np.float32(1 / FULL_LINK))
    return np.asarray((batch.highest(smoothed) - per_specificity * batch.mean_products).max(axis=0))


def smooth_within_shots(values: Floats, links: Floats) -> Floats:
    """Each frame's mean with its neighbours in the same shot, as a span's peak is smoothed only inside the span."""
    sums, weights = values.copy(), np.ones(len(links) + 1, np.float32)
    for own, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
        sums[..., own] += links * values[..., other]
        weights[own] += links
    return np.asarray(sums / weights)
