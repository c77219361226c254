"""A track laid out in steps of about a second, and how well a sentence fits each step."""

import numpy as np

from whenabouts.core.types import Floats, Span, Track, unit

_BACKGROUND_SHARE = 0.5  # how much of a frame's liking for every sentence is held against it
_SOFTNESS = 3.8  # logits: about the spread of the background sentences over one frame
_CUT_REACH = 3  # steps on each side
_HALF_CUT = 0.2  # the cosine distance that counts as half a cut
_VIDEO_END_CUT = 0.4  # an event may or may not run to an end of the video


class Timeline:
    def __init__(self, track: Track, background: Floats, logit_scale: float) -> None:
        lengths = np.diff(track.edges)
        pieces = np.maximum(1, np.round(lengths)).astype(int)
        self._frame_of_step = np.repeat(np.arange(len(lengths)), pieces)
        self._vectors = track.vectors
        self.lengths = (lengths / pieces)[self._frame_of_step]  # (steps,)
        self.edges = track.times[0] + np.append(0, np.cumsum(self.lengths))  # (steps + 1,)
        self.edges[-1] = track.duration
        self.cuts = self._cuts(np.cumsum(pieces)[:-1])  # (steps + 1,) from 0 to 1

        # Encoders differ in what an unrelated sentence scores, so zero is set by the background.
        self._logit_scale = logit_scale
        logits = logit_scale * (track.vectors @ background.T)  # (frames, sentences)
        centre = logits.mean()
        liking = _SOFTNESS * np.log(np.exp((logits - centre) / _SOFTNESS).mean(axis=1))
        self._zero = centre + _BACKGROUND_SHARE * liking

    def evidence(self, sentence: Floats) -> Floats:
        """(steps,) how much better the sentence fits than unrelated ones do, in the encoder's logits."""
        per_frame = self._logit_scale * (self._vectors @ sentence) - self._zero
        return np.asarray(per_frame[self._frame_of_step], dtype=np.float64)

    def span(self, first: int, stop: int) -> Span:
        return Span(round(float(self.edges[first]), 3), round(float(self.edges[stop]), 3))

    def _cuts(self, frame_starts: np.ndarray) -> Floats:
        """How much the picture changes at each edge: at once, and between the seconds around it."""
        before, after = (
            sum(self._vectors[self._frame_of_step.take(frame_starts + shift, mode="clip")] for shift in shifts)
            for shifts in (range(-_CUT_REACH, 0), range(_CUT_REACH))
        )
        sudden = 1 - np.einsum("ij,ij->i", self._vectors[:-1], self._vectors[1:])
        lasting = 1 - np.einsum("ij,ij->i", unit(np.asarray(before)), unit(np.asarray(after)))
        distance = np.maximum((sudden + lasting) / 2, 0)
        cuts = np.zeros(len(self.edges))
        cuts[frame_starts] = distance / (distance + _HALF_CUT)
        cuts[[0, -1]] = _VIDEO_END_CUT
        return cuts
