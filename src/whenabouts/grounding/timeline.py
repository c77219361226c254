"""A track made ready for grounding: where its picture changes, and how well a sentence fits each frame."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from whenabouts.core.types import Floats, Span, Track, unit

_BACKGROUND_SHARE = 0.5  # how much of a frame's liking for every sentence is held against it
_SOFTNESS = 3.8  # logits: about the spread of the background sentences over one frame
_CUT_REACH = 3  # frames on each side
_HALF_CUT = 0.2  # the cosine distance that counts as half a cut
_VIDEO_END_CUT = 0.4  # an event may or may not run to an end of the video
_SAME_SCENE = 0.7  # cosine
_MOST_SCENES = 32
SPECIFICITY_MARGIN = 0.15  # between what present and absent events reach

Frames = tuple[int, int]  # first, and one past the last


@dataclass(frozen=True)
class Evidence:
    """What a timeline says about one event, in logits for each frame."""

    where: Floats
    whether: Floats
    sentence: Floats


@dataclass(frozen=True)
class FrameStats:
    """The slow part of a timeline, which a large library keeps in its catalog."""

    zero: Floats  # (frames,) the logit that counts as no evidence
    cuts: Floats  # (frames,) from 0 to 1, at each frame's start
    scenes: int

    @classmethod
    def of(cls, track: Track, background: Floats, logit_scale: float) -> "FrameStats":
        # Encoders differ in what an unrelated sentence scores, so zero is set by the background.
        logits = logit_scale * (track.vectors @ background.T)  # (frames, sentences)
        centre = logits.mean()
        liking = _SOFTNESS * np.log(np.exp((logits - centre) / _SOFTNESS).mean(axis=1))
        return cls(centre + _BACKGROUND_SHARE * liking, _cuts(track.vectors), _count_scenes(track.vectors))


class Timeline:
    def __init__(self, track: Track, background: Floats, logit_scale: float, known: FrameStats | None = None) -> None:
        self._vectors, self._logit_scale = track.vectors, logit_scale
        self.frame_stats = known or FrameStats.of(track, background, logit_scale)
        self._zero, self.scenes = self.frame_stats.zero, self.frame_stats.scenes
        self.edges = track.edges  # (frames + 1,)
        self.lengths = np.maximum(np.diff(self.edges), 1e-3)  # (frames,)
        self.cuts = np.append(self.frame_stats.cuts, self.frame_stats.cuts[0])  # (frames + 1,): both ends are alike
        self._usual_frame, self._usual_sentence = track.vectors.mean(axis=0), background.mean(axis=0)

    def curve(self, sentence: Floats) -> Floats:
        """(frames,) how much better the sentence fits than unrelated ones do, in the encoder's logits."""
        return np.asarray(self._logit_scale * (self._vectors @ sentence) - self._zero, dtype=np.float64)

    def specificity(self, first: int, stop: int, sentence: Floats) -> float:
        """Above 0 if what sets these frames apart in the video is what sets the sentence apart from others."""
        apart = unit(self._vectors[first:stop].mean(axis=0)) - unit(self._usual_frame)
        return float(apart @ unit(sentence - self._usual_sentence) - SPECIFICITY_MARGIN * np.linalg.norm(apart))

    def likeness(self, low: int, high: int, first: int, weights: Floats) -> Floats:
        """(high - low,) to a blend of the frames from `first` on: 1 for the likest of those, 0 for the usual frame."""
        apart, own = self._vectors[low:high] - self._usual_frame, slice(first - low, first - low + len(weights))
        products = apart @ (weights.astype(np.float32) @ apart[own])
        return np.asarray(products / (products[own].max() + 1e-6))

    def span(self, first: int, stop: int) -> Span:
        return Span(round(float(self.edges[first]), 3), round(float(self.edges[stop]), 3))


def _count_scenes(vectors: Floats) -> int:
    """How many unlike pictures there are, up to a limit. A scene that comes back counts once."""
    unseen = np.ones(len(vectors), dtype=bool)
    for count in range(_MOST_SCENES):
        if not unseen.any():
            return count
        unseen &= vectors @ vectors[unseen.argmax()] < _SAME_SCENE
    return _MOST_SCENES


def _cuts(vectors: Floats) -> Floats:
    """How much the picture changes at each frame's start: at once, and between the frames around it."""
    padded = np.pad(vectors, ((_CUT_REACH - 1, _CUT_REACH - 1), (0, 0)), mode="edge")
    count = len(padded) - _CUT_REACH + 1
    runs = unit(reduce(np.add, (padded[at : at + count] for at in range(_CUT_REACH))))
    sudden = 1 - np.vecdot(vectors[:-1], vectors[1:])
    lasting = 1 - np.vecdot(runs[:-_CUT_REACH], runs[_CUT_REACH:])
    distance = np.maximum((sudden + lasting) / 2, 0)
    return np.pad(distance / (distance + _HALF_CUT), (1, 0), constant_values=_VIDEO_END_CUT)
