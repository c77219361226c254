"""A track made ready for grounding: where its picture changes, and how well a sentence fits each frame."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from whenabouts.core.types import Floats, Span, Track, unit
from whenabouts.sources.shots import constants

Frames = tuple[int, int]  # first, and one past the last

_SMOOTHING = np.exp(-0.5 * np.arange(-2, 3) ** 2)


@dataclass(frozen=True)
class Curves:
    """How well one event fits each frame, in logits."""

    location: Floats  # for where it is
    presence: Floats  # for whether it is there
    event: str


@dataclass(frozen=True)
class FrameStats:
    """What no query changes. It is the slow part of a timeline, so the catalog keeps it."""

    baseline: Floats  # (frames,) the logit that counts as no evidence
    cuts: Floats  # (frames,) from 0 to 1, at each frame's start
    scenes: int

    @classmethod
    def of(cls, track: Track, background: Floats, logit_scale: float) -> "FrameStats":
        # Encoders differ in what an unrelated sentence scores, so the baseline is set by the background.
        logits = logit_scale * (track.vectors @ background.T)  # (frames, sentences)
        centre = logits.mean()
        generic = constants.BACKGROUND_SOFTNESS * np.log(
            np.exp((logits - centre) / constants.BACKGROUND_SOFTNESS).mean(axis=1)
        )
        return cls(centre + constants.BACKGROUND_SHARE * generic, _cuts(track.vectors), _count_scenes(track.vectors))


class Timeline:
    def __init__(self, track: Track, background: Floats, logit_scale: float, stats: FrameStats | None = None) -> None:
        self.vectors, self._logit_scale = track.vectors, logit_scale
        self.frame_stats = stats or FrameStats.of(track, background, logit_scale)
        self._baseline, self.scenes = self.frame_stats.baseline, self.frame_stats.scenes
        self.edges = track.edges  # (frames + 1,)
        self.lengths = np.maximum(np.diff(self.edges), 1e-3)  # (frames,)
        self.cuts = np.append(self.frame_stats.cuts, self.frame_stats.cuts[0])  # (frames + 1,): both ends are alike
        self.mean_frame, self.camerawork = track.vectors.mean(axis=0), track.camerawork

    def curve(self, sentence: Floats) -> Floats:
        """(frames,) how much better the sentence fits than unrelated ones do, in the encoder's logits."""
        return np.asarray(self._logit_scale * (self.vectors @ sentence) - self._baseline, dtype=np.float64)

    def similarity_to(self, low: int, high: int, first: int, weights: Floats) -> Floats:
        """(high - low,) to a blend of the frames from `first` on: 1 for the nearest of those, 0 for the mean frame."""
        apart, own = self.vectors[low:high] - self.mean_frame, slice(first - low, first - low + len(weights))
        products = apart @ (weights.astype(np.float32) @ apart[own])
        return np.asarray(products / (products[own].max() + 1e-6))

    def span(self, first: int, stop: int) -> Span:
        return Span(round(float(self.edges[first]), 3), round(float(self.edges[stop]), 3))


def running_sum(values: Floats) -> Floats:
    """(values + 1,) from 0, so that a span's sum is the difference at its ends."""
    totals = np.zeros(len(values) + 1)
    totals[1:] = values.cumsum()
    return totals


def smoothed_peak(curve: Floats) -> float:
    # Smoothed against lucky frames, but only inside the span, so that a brief event is not watered down.
    weights = np.convolve(np.ones(len(curve)), _SMOOTHING)
    return float((np.convolve(curve, _SMOOTHING) / weights)[2:-2].max())


def runs_of(mask: np.ndarray) -> np.ndarray:
    """(runs, 2): the first and one past the last of each run of true values."""
    padded = np.concatenate(([False], mask, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def _count_scenes(vectors: Floats) -> int:
    """How many unlike pictures there are, up to a limit. A scene that comes back counts once."""
    unseen = np.ones(len(vectors), dtype=bool)
    for count in range(constants.MOST_SCENES):
        if not unseen.any():
            return count
        unseen &= vectors @ vectors[unseen.argmax()] < constants.SAME_SCENE_COSINE
    return constants.MOST_SCENES


def _cuts(vectors: Floats) -> Floats:
    """How much the picture changes at each frame's start: at once, and between the frames around it."""
    padded = np.pad(vectors, ((constants.CUT_FRAMES - 1, constants.CUT_FRAMES - 1), (0, 0)), mode="edge")
    count = len(padded) - constants.CUT_FRAMES + 1
    runs = unit(reduce(np.add, (padded[at : at + count] for at in range(constants.CUT_FRAMES))))
    sudden = 1 - np.vecdot(vectors[:-1], vectors[1:])
    lasting = 1 - np.vecdot(runs[: -constants.CUT_FRAMES], runs[constants.CUT_FRAMES :])
    distance = np.maximum((sudden + lasting) / 2, 0)
    return np.pad(distance / (distance + constants.HALF_CUT_DISTANCE), (1, 0), constant_values=constants.VIDEO_END_CUT)
