"""Turns a video file into a track."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Pixels, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.media.fixed_shots import FixedShotFinder, HeldFrame
from whenabouts.media.reader import KeyframeReader

if TYPE_CHECKING:
    from whenabouts.media.foreground import ForegroundBuilder


def build_track(path: Path, encoder: Encoder, on_progress: Callable[[float, float | None], None]) -> Track:
    side, crop_from = encoder.frame_format.side, encoder.frame_format.crop_from
    reader = KeyframeReader(path, side, crop_from, on_progress)
    finder = FixedShotFinder()
    times: list[float] = []
    places: list[int] = []  # of the keyframes among the pictures

    @cache
    def builder() -> "ForegroundBuilder":
        from whenabouts.media.foreground import ForegroundBuilder  # loads SciPy, which edited video can do without

        return ForegroundBuilder(side, is_cropped=crop_from is not None)

    def pictures() -> Iterator[Pixels]:
        given = 0
        for keyframe in reader:
            places.append(given)
            times.append(keyframe.start)
            shots = finder.add(HeldFrame(len(times) - 1, keyframe))
            for picture in chain([keyframe.pixels], *(builder().pictures(shot) for shot in shots)):
                given += 1
                yield picture
        yield from chain(*(builder().pictures(shot) for shot in finder.finish(reader.duration)))

    # The encoder works on earlier pictures while it pulls later ones, so decoding and encoding overlap.
    vectors = np.stack(list(encoder.encode_frames(pictures())))
    if not np.isfinite(vectors).all():
        raise ModelError(f"{encoder.name} overflows in the {encoder.runtime} runtime; use --runtime fp32")
    others = np.delete(vectors, places, axis=0)
    foreground = builder().build(len(times), others) if len(others) else None
    return Track(np.array(times), vectors[places], reader.duration, encoder.id, reader.warnings, foreground)
