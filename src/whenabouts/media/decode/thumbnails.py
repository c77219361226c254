"""Small pictures of a video, several a second, from which the frames worth encoding are chosen."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from whenabouts.core.types import Pixels
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.frames import TimedFrame
from whenabouts.media.decode.lifting import lifted

THUMBNAILS_PER_SECOND = 6
CELLS = 32  # a side; each cell averages away sensor noise, yet a small object still moves it
_LARGEST_HELD = 1920 * 1088  # pixels
DETAIL_PIXELS = 1280 * 720  # of the picture in which objects are looked for


Cells = NDArray[np.int16]  # (3, CELLS, CELLS) mean colours


@dataclass(frozen=True)
class Thumbnail:
    start: float
    time: float  # of its frame
    pixels: Pixels  # as the encoder takes them
    cells: Cells
    picture: Callable[[int], Pixels]  # all of it, in its own shape, in at most so many pixels
    is_preferred: bool = False
    around: tuple[tuple[float, Pixels], ...] = ()  # the times and pixels of the second that it was chosen from


def sample_thumbnails(
    frames: Iterable[TimedFrame], converter: FrameConverter, side: int, crop_from: int | None
) -> Iterator[Thumbnail]:
    """The frame on screen at each tick of a steady clock. A held frame is given once."""
    shrinker, thinner = VideoReformatter(), VideoReformatter()
    seen_until: float | None = None
    for timed in frames:
        if seen_until is not None and not (timed.is_preferred or spans_a_tick(timed.start, timed.end)):
            continue
        pixels, held = converter.square(timed.frame, side, crop_from), _light_to_hold(timed.frame, thinner)
        pixels = lifted(plain := pixels)
        cells = cells_of(VideoFrame.from_numpy_buffer(pixels, format="rgb24"), shrinker)
        # What this frame shows began at some point among the frames that were passed over.
        start = timed.start if seen_until is None else (seen_until + timed.start) / 2
        yield Thumbnail(start, timed.time, pixels, cells, partial(_picture, converter, held, plain), timed.is_preferred)
        seen_until = timed.end


def cells_of(frame: VideoFrame, shrinker: VideoReformatter) -> Cells:
    cells = shrinker.reformat(frame, CELLS, CELLS, "rgb24", interpolation="AREA", threads=1).to_ndarray()
    return lifted(np.asarray(cells, np.uint8)).transpose(2, 0, 1).astype(np.int16, order="C")


def difference(a: Cells, b: Cells) -> NDArray[np.int16]:
    """(CELLS, CELLS), in levels of 255."""
    return np.asarray(np.abs(a - b).max(axis=0))


def _picture(converter: FrameConverter, frame: VideoFrame, small: Pixels, most_pixels: int) -> Pixels:
    return lifted(converter.within(frame, most_pixels), small)


def _light_to_hold(frame: VideoFrame, thinner: VideoReformatter) -> VideoFrame:
    """A dozen 4K frames take too much memory. Pixels are only skipped, since filtering would slow all video."""
    if frame.width * frame.height <= _LARGEST_HELD:
        return frame
    step = max(2, math.isqrt(frame.width * frame.height // DETAIL_PIXELS))
    return thinner.reformat(frame, -(-frame.width // step), -(-frame.height // step), interpolation="POINT", threads=1)


def spans_a_tick(start: float, end: float) -> bool:
    return _tick(start) != _tick(end)


def _tick(time: float) -> int:
    return math.ceil(time * THUMBNAILS_PER_SECOND - 1e-3)
