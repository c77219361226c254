"""Picks out the runs of frames that a fixed camera took, as the video is read."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from whenabouts.core.jpeg import as_jpeg
from whenabouts.core.types import Pixels
from whenabouts.indexing.objects.camera_motion import View
from whenabouts.media.decode.thumbnails import DETAIL_PIXELS, Thumbnail

SMALL = 192, 144  # at which pictures are compared

_HIDDEN_SECONDS = 8.0  # for which something may block the view
SHORTEST_SHOT = 30.0  # seconds: a shorter shot is part of an edit, unless it is the whole video
_LEAST_MATCHED = 0.8
_BRIEF_SECONDS, _CUT_LEVELS = 5.0, 30  # so brief a clip cannot wander far, unless it is cut
_LEAST_SHARE = 0.5  # of the video so far: a film has long fixed shots too
_MOST_FRAMES, _LONGEST_SECONDS = 240, 1200.0  # with one background: these bound the memory, and the light's drift
_JPEG_QUALITY = 92


class HeldFrame:
    def __init__(self, place: int, thumbnail: Thumbnail) -> None:
        self.place, self.start, self.view = place, thumbnail.start, View(thumbnail.pixels)
        self.time = thumbnail.time
        self._content: Thumbnail | bytes = thumbnail
        self.around: list[tuple[float, np.ndarray]] = []  # in grey, once it is compressed

    def compress(self) -> bytes:
        if isinstance(self._content, Thumbnail):
            self.around = [(time, _small_grey(pixels)) for time, pixels in self._content.around]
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
    end: float
    continues: bool  # the one before it


class FixedShotFinder:
    def __init__(self, fixed_seconds: float = 0.0, continues: bool = False) -> None:
        """The arguments are of the part of the video that was read before."""
        self._frames: list[HeldFrame] = []
        self._matched = 0  # the frames up to the last that has the view of the first
        self._continues, self._fixed_seconds = continues, fixed_seconds

    @property
    def first_held(self) -> int | None:
        """The place of the first frame that may yet be part of a shot."""
        return self._frames[0].place if self._frames else None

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
        if frames and frames[0].place == 0 and duration < SHORTEST_SHOT:
            # A clip may end while something blocks the view, but an edited one ends in another shot.
            is_brief = duration < _BRIEF_SECONDS
            if _is_one_take(frames) if is_brief else self._matched >= _LEAST_MATCHED * len(frames):
                yield FixedShot(frames, duration, continues=False)
        elif frames:
            yield from self._close(len(frames), duration)

    def _close(self, count: int, now: float, goes_on: bool = False) -> Iterator[FixedShot]:
        shot, rest = self._frames[:count], self._frames[count:]
        end = rest[0].start if rest else now
        is_long = self._continues or end - shot[0].start >= SHORTEST_SHOT
        self._fixed_seconds += is_long * (end - shot[0].start)
        if is_long and self._fixed_seconds >= _LEAST_SHARE * end:
            yield FixedShot(shot, end, self._continues)
        self._frames, self._matched, self._continues = [], 0, goes_on
        for frame in rest:
            yield from self.add(frame)


def _is_one_take(frames: list[HeldFrame]) -> bool:
    for frame in frames:
        frame.compress()
    pictures = np.array([picture for frame in frames for _, picture in frame.around], np.int16)
    return (
        len(frames) > 1
        and len(pictures) > 1
        and np.abs(np.diff(pictures, axis=0)).mean(axis=(1, 2)).max() < _CUT_LEVELS
    )


def _small_grey(pixels: Pixels) -> np.ndarray:
    return np.asarray(Image.fromarray(pixels).convert("L").resize(SMALL, Image.Resampling.BILINEAR))
