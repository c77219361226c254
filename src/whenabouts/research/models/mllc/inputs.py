"""What the network is given of a window: each stream's segment features, and the similarity curves."""

from dataclasses import dataclass, replace

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import HasFile, HasFlow, Video
from whenabouts.core.types import Floats, Span, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.temporal import parse
from whenabouts.research.models.mllc.segments import pool
from whenabouts.research.models.mllc.settings import MllcSettings

CLAUSES = 2


@dataclass(frozen=True)
class WindowInput:
    features: dict[str, Floats]  # by stream: (segments, width)
    curves: Floats  # (segments, clauses), in the encoder's logits


def stream_track(video: Video, stream: str) -> Track:
    if stream == "flow":
        if not isinstance(video, HasFlow):
            raise ModelError("this model has a flow stream, so it needs flow features: --flow DIR, or flow=DIR")
        return video.flow
    return video.track()


def feature_width(video: Video, stream: str) -> int:
    return int(stream_track(video, stream).vectors.shape[1]) * (2 if stream == "motion" else 1)


def motion(track: Track, window: Span) -> Track:
    """Ours, in place of optical flow: how each frame's vector differs from the last, with its sign and without."""
    first = max(int(np.searchsorted(track.times, window.start, "right")) - 2, 0)
    stop = int(np.searchsorted(track.times, window.end)) + 1
    vectors = track.vectors[first:stop]
    change = np.diff(vectors, axis=0, prepend=vectors[:1])
    end = float(track.edges[first + len(vectors)])
    return replace(track, times=track.times[first:stop], vectors=np.hstack([change, np.abs(change)]), duration=end)


class InputBuilder:
    def __init__(self, settings: MllcSettings, encoder: Encoder | None) -> None:
        self._settings, self._encoder = settings, encoder

    def view(self, video: Video, window: Span, query: str) -> WindowInput:
        settings, features = self._settings, {}
        if self._encoder is None and isinstance(video, HasFile):
            raise ModelError("this model was trained on precomputed features, so it needs those: eval --features DIR")
        for stream in settings.streams:
            if (width := feature_width(video, stream)) != (expected := settings.feature_widths[stream]):
                raise ModelError(f"{video.id} has {stream} vectors of {width} numbers, and the model takes {expected}")
            track = stream_track(video, stream)
            features[stream] = pool(
                motion(track, window) if stream == "motion" else track, window, settings.segments.count
            )
        return WindowInput(features, self._curves(features["rgb"], query))

    def _curves(self, segments: Floats, query: str) -> Floats:
        if not (encoder := self._encoder) or not self._settings.curves or self._settings.blind:
            return np.zeros((len(segments), CLAUSES), np.float32)
        if segments.shape[1] != encoder.width:
            raise ModelError(f"the curves need the vectors of {encoder.name}; name the model that made these")
        reading = parse(query)
        clauses = [reading.base, reading.context] if reading else [query.strip(" .")] * CLAUSES
        sentences = encoder.encode_text(clauses) - encoder.background.mean(axis=0)
        return np.asarray(encoder.logit_scale * segments @ sentences.T, np.float32)
