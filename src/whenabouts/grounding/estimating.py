"""Scores each frame as a span of its own. That is linear in the query, so a scan of the int8 codes can do it."""

import numpy as np

from whenabouts.core.types import Floats, Track, unit
from whenabouts.grounding.confidence import PER_LOGIT, PER_SPECIFICITY, prior
from whenabouts.grounding.timeline import SPECIFICITY_MARGIN, FrameStats, Timeline
from whenabouts.library.scanning import Batch

_OTHER_SHOT, _SAME_SHOT = 0.6, 0.8  # cosines of neighbouring frames
_FULL_LINK = 255

# What the catalog keeps of a frame.
_NOTE = np.dtype(
    [
        ("zero", "<f4"),
        ("cut", "<f4"),
        ("scenes", "u1"),
        ("link", "u1"),  # how surely it is of one shot with the frame before it
        ("offset", "<f2"),  # its log odds for the usual sentence
    ]
)


def notes_of(track: Track, background: Floats, logit_scale: float) -> np.ndarray:
    """(frames, bytes)"""
    timeline, vectors = Timeline(track, background, logit_scale), track.vectors
    known, notes = timeline.frame_stats, np.zeros(len(vectors), _NOTE)
    notes["zero"], notes["cut"], notes["scenes"] = known.zero, known.cuts, known.scenes
    notes["link"][1:] = np.interp(np.vecdot(vectors[:-1], vectors[1:]), (_OTHER_SHOT, _SAME_SHOT), (0, _FULL_LINK))
    specificity = -SPECIFICITY_MARGIN * np.linalg.norm(vectors - unit(vectors.mean(axis=0)), axis=1)
    notes["offset"] = (
        prior(timeline) + PER_LOGIT * timeline.curve(background.mean(axis=0)) + PER_SPECIFICITY * specificity
    )
    return notes[:, None].view(np.uint8)


def groundwork_in(notes: np.ndarray) -> FrameStats:
    frames = notes.view(_NOTE)[:, 0]
    return FrameStats(frames["zero"], frames["cut"], int(frames["scenes"][0]))


def best_frames(batch: Batch, unusual: Floats, logit_scale: float) -> Floats:
    """(videos,) the log odds of the frame that best fits any sentence.

    The batch was scanned with `unusual`: the sentences less the usual one.
    """
    notes, per_apartness = (
        batch.notes.view(_NOTE)[:, 0],
        PER_SPECIFICITY / np.linalg.norm(unusual, axis=1, keepdims=True),
    )
    frames = (PER_LOGIT * logit_scale + per_apartness) * batch.products + notes["offset"]
    levelled = level(frames, notes["link"][1:] * np.float32(1 / _FULL_LINK))
    return np.asarray((batch.highest(levelled) - per_apartness * batch.usual).max(axis=0))


def level(values: Floats, links: Floats) -> Floats:
    """Each frame's mean with its neighbours in the same shot, as a span's peak is smoothed only inside the span."""
    sums, weights = values.copy(), np.ones(len(links) + 1, np.float32)
    for own, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
        sums[..., own] += links * values[..., other]
        weights[own] += links
    return np.asarray(sums / weights)
