"""Scores each frame as a span of its own, on the measures that are linear in the query. So a scan can do it."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.shots.measures import of_search
from whenabouts.sources.shots.prefilter.scan import Batch
from whenabouts.sources.shots.prefilter.summary import FULL_LINK
from whenabouts.sources.shots.relevance_feedback import Leaning
from whenabouts.sources.shots.scorer import fitted_scorer
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought

_FITS = "evidence", "margin", "wide margin"  # each rises by as many logits as the query fits better


def scanned_vectors(sought: Sequence[Sought], encoder: Encoder, leaning: Leaning | None = None) -> Floats:
    """Without the mean background sentence, which would take up most of their few bits."""
    vectors = np.stack([one.vector for one in sought]) - encoder.background.mean(axis=0)
    return np.vstack([vectors, leaning.direction]) if leaning else np.asarray(vectors)


def best_frames(
    batch: Batch, sought: Sequence[Sought], searched: Searched, encoder: Encoder, leaning: Leaning | None = None
) -> Floats:
    """(videos,) the log odds of the frame that best fits any of them. The batch has their `scanned_vectors`."""
    scorer, links = fitted_scorer(), batch.frames["link"][1:] * np.float32(1 / FULL_LINK)
    offsets = {name: batch.frames[name].astype(np.float32) for name in (*_FITS, "span level")}
    odds = []
    for one, products in zip(sought, batch.products, strict=False):
        weights = {name: scorer.weight(name, one.form) for name in offsets}
        frames = sum(weights[name] for name in _FITS) * (encoder.logit_scale * products - one.offset)
        frames += sum(weights[name] * offset for name, offset in offsets.items())
        shared = scorer.total(of_search(batch.means, searched, one, encoder), one.form)
        pooled = (frames + smooth_within_shots(frames, links)) / 2  # as a span's lies between its peak and its mean
        if leaning:
            of_videos = np.repeat(shared, np.diff(batch.starts, append=len(pooled))).astype(np.float32)
            gains = smooth_within_shots(batch.products[-1], links) - leaning.offset
            odds.append(batch.highest(scorer.bent(pooled + of_videos, one.form, searched) + gains))
        else:
            odds.append(scorer.bent(batch.highest(pooled) + shared, one.form, searched))
    return np.asarray(np.max(odds, axis=0))


def smooth_within_shots(values: Floats, links: Floats) -> Floats:
    """Each frame's mean with its neighbours in the same shot, as a span's evidence is pooled only inside the span."""
    sums, weights = values.copy(), np.ones(len(links) + 1, np.float32)
    for own, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
        sums[..., own] += links * values[..., other]
        weights[own] += links
    return np.asarray(sums / weights)
