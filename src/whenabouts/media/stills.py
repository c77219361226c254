"""Reads the pictures at given times, and a video's length."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from whenabouts.core.cancellation import raise_if_cancelled
from whenabouts.core.errors import VideoError
from whenabouts.core.photos import is_photo
from whenabouts.core.types import Pixels
from whenabouts.media.container import open_video
from whenabouts.media.decode.deinterlacing import deinterlaced
from whenabouts.media.decode.frame_check import ShortcutError
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.frames import Decoder, TimedFrame
from whenabouts.media.decode.seeking import SEEK_MARGIN, SeekingDecoder
from whenabouts.media.photo_video import still_of

_SEEK_SECONDS = 10.0  # a shorter way is decoded, since a seek goes back to a keyframe anyway


def read_duration(path: Path) -> float:
    with open_video(path) as (container, stream):
        decoder = Decoder(container, stream)
        stated = decoder.stated_duration if decoder.can_seek else None
        if duration := stated or max((timed.end for timed in decoder), default=0.0):
            return duration
    raise VideoError(f"{path}: unreadable: no frame could be decoded")


def read_stills(path: Path, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
    """The picture on screen at each time. Past the end, that is the last one."""
    if is_photo(path) and (photo := still_of(path, longest_side)):
        return [np.array(photo)] * len(times)
    wanted, stills = sorted(set(times)), []
    for converter, timed in frames_on_screen(path, wanted):
        width, height = converter.display_size(timed.frame)
        scale = min(1, longest_side / max(width, height)) if longest_side else 1
        stills.append(converter.to_rgb(timed.frame, max(1, round(width * scale)), max(1, round(height * scale))))
    by_time = dict(zip(wanted, stills, strict=True))
    return [by_time[time] for time in times]


def frames_on_screen(
    path: Path, times: Sequence[float], deinterlace: bool = False
) -> Iterator[tuple[FrameConverter, TimedFrame]]:
    """One for each of the times, which must rise."""
    done = 0
    for may_seek in (True, False):
        with open_video(path) as (container, stream), suppress(ShortcutError):
            converter = FrameConverter(stream)
            for timed in _on_screen(container, stream, times[done:], may_seek, deinterlace):
                raise_if_cancelled()
                done += 1
                yield converter, timed
        if done == len(times):
            return
    raise VideoError(f"{path}: unreadable: no frame could be decoded")


def _on_screen(
    container: InputContainer, stream: VideoStream, times: Sequence[float], may_seek: bool, deinterlace: bool
) -> Iterator[TimedFrame]:
    decoder = SeekingDecoder(container, stream)

    def decode() -> Iterator[TimedFrame]:
        return deinterlaced(decoder, times[0] - SEEK_MARGIN) if deinterlace and times else iter(decoder)

    frames = decode()
    shown = next(frames, None)
    for time in times:
        if shown and may_seek and decoder.can_seek and time - shown.end > _SEEK_SECONDS:
            decoder.start = time
            frames = decode()
            shown = next(frames, None)
        if shown is None:
            return
        while shown.end <= time + 1e-6 and (following := next(frames, None)):
            shown = following
        yield shown
