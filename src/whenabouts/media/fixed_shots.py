"""Picks out the runs of keyframes that a fixed camera took, as the video is read."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from whenabouts.core.jpeg import as_jpeg
from whenabouts.core.types import Pixels
from whenabouts.media.camera_motion import View
from whenabouts.media.change_detection import Keyframe
from whenabouts.media.thumbnails import DETAIL_PIXELS

_HIDDEN_SECONDS = 8.0  # for which something may block the view
_SHORTEST_SECONDS = 30.0  # a shorter shot is part of an edit, unless it is the whole video
_SHORTEST_VIDEO_SECONDS, _LEAST_MATCHED = 5.0, 0.8
_LEAST_SHARE = 0.5  # of the video so far: a film has long fixed shots too
_MOST_FRAMES, _LONGEST_SECONDS = 240, 1200.0  # with one background: these bound the memory, and the light's drift
_JPEG_QUALITY = 92


class HeldFrame:
    def __init__(self, place: int, keyframe: Keyframe) -> None:
        self.place, self.start, self.view = place, keyframe.start, View(keyframe.pixels)
        self._content: Keyframe | bytes = keyframe

    def compress(self) -> bytes:
        if isinstance(self._content, Keyframe):
            self._content = as_jpeg(self._content.picture(DETAIL_PIXELS), _JPEG_QUALITY)
        return self._content

    def picture(self) -> Image.Image:
        return Image.open(io.BytesIO(self.compress()))

    def shrunk(self, size: tuple[int, int]) -> Pixels:
        picture = self.picture()
        picture.draft("RGB", size)
        return np.asarray(picture.resize(size, Image.Resampling.BOX))


@dataclass(frozen=True)
class FixedShot:
    frames: list[HeldFrame]
    continues: bool  # the one before it


class FixedShotFinder:
    def __init__(self) -> None:
        self._frames: list[HeldFrame] = []
        self._matched = 0  # the frames up to the last that has the view of the first
        self._continues = False
        self._fixed_seconds = 0.0

    def add(self, frame: HeldFrame) -> Iterator[FixedShot]:
        frames = self._frames
        frames.append(frame)
        if frame.view.matches(frames[0].view):
            self._matched = len(frames)
            is_full = len(frames) >= _MOST_FRAMES or frame.start - frames[0].start >= _LONGEST_SECONDS
            if is_full:  # some are kept back, so that what is left at the video's end is enough for a background
                yield from self._close(len(frames) * 3 // 4, frame.start, goes_on=True)
            elif frame.start - frames[0].start > _HIDDEN_SECONDS:  # edited video seldom gets this far
                for one in frames:
                    one.compress()
        elif frame.start - frames[self._matched].start > _HIDDEN_SECONDS:
            yield from self._close(self._matched, frame.start)

    def finish(self, duration: float) -> Iterator[FixedShot]:
        frames = self._frames
        if frames and frames[0].place == 0 and duration < _SHORTEST_SECONDS:
            # A clip may end while something blocks the view, but an edited one ends in another shot.
            if duration >= _SHORTEST_VIDEO_SECONDS and self._matched >= _LEAST_MATCHED * len(frames):
                yield FixedShot(frames, continues=False)
        elif frames:
            yield from self._close(len(frames), duration)

    def _close(self, count: int, now: float, goes_on: bool = False) -> Iterator[FixedShot]:
        shot, rest = self._frames[:count], self._frames[count:]
        end = rest[0].start if rest else now
        is_long = self._continues or end - shot[0].start >= _SHORTEST_SECONDS
        self._fixed_seconds += is_long * (end - shot[0].start)
        if is_long and self._fixed_seconds >= _LEAST_SHARE * end:
            yield FixedShot(shot, self._continues)
        self._frames, self._matched, self._continues = [], 0, goes_on
        for frame in rest:
            yield from self.add(frame)
