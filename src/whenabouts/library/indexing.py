"""Turns a video file into a track."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Pixels, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.media.reader import KeyframeReader


def build_track(path: Path, encoder: Encoder, on_progress: Callable[[float, float | None], None]) -> Track:
    reader = KeyframeReader(path, encoder.frame_format.side, encoder.frame_format.crop_from, on_progress)
    times: list[float] = []

    def pictures() -> Iterator[Pixels]:
        for keyframe in reader:
            times.append(keyframe.start)
            yield keyframe.pixels

    # The encoder works on earlier pictures while it pulls later ones, so decoding and encoding overlap.
    vectors = np.stack(list(encoder.encode_frames(pictures())))
    if not np.isfinite(vectors).all():
        raise ModelError(f"{encoder.name} overflows in the {encoder.runtime} runtime; use --runtime fp32")
    return Track(np.array(times), vectors, reader.duration, encoder.id, reader.warnings)
