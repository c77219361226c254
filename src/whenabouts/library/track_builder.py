"""Encodes the frames that are chosen from a video, and the regions of a fixed camera."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Floats, Pixels, Track, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.media.earlier_reading import milliseconds
from whenabouts.media.fixed_shots import FixedShot, FixedShotFinder, HeldFrame
from whenabouts.media.interpolation import lies_between
from whenabouts.media.reader import FrameReader
from whenabouts.media.thumbnails import Thumbnail

if TYPE_CHECKING:
    from whenabouts.media.foreground import ForegroundBuilder


class StoppedError(Exception):
    """Raised by a progress callback, to end the reading."""


class TrackBuilder:
    def __init__(
        self, reader: FrameReader, encoder: Encoder, finder: FixedShotFinder | None, known: Mapping[int, Floats]
    ) -> None:
        """`known` has vectors by their frame's time in milliseconds. With no `finder`, there are no regions."""
        self._encoder, self._finder, self._known = encoder, finder, known
        self._steps = self._read(reader)
        self._regions: ForegroundBuilder | None = None
        self._starts: list[float] = []
        self._frames: list[Floats | None] = []  # None for one that lies between its neighbours
        self._crops: list[Floats] = []
        self._owners: list[int | None] = []  # of the pictures with the encoder: a frame's place, or None for a crop
        self.frame_times: list[int] = []
        self.is_done = self.was_stopped = False

    def work_for(self, seconds: float) -> None:
        # The encoder works on earlier pictures while it pulls later ones, so decoding and encoding overlap.
        vectors = list(self._encoder.encode_frames(self._pictures(time.monotonic() + seconds)))
        if not np.isfinite(vectors).all():
            runtime = self._encoder.runtime
            raise ModelError(f"{self._encoder.name} overflows in the {runtime} runtime; use --runtime fp32")
        for place, vector in zip(self._owners, vectors, strict=True):
            if place is None:
                self._crops.append(vector)
            else:
                self._frames[place] = vector
        self._owners.clear()

    @property
    def settled_until(self) -> float:
        """The frames from here on may yet turn out to be from a fixed camera."""
        held = self._finder.first_held if self._finder else None
        return self._starts[-1 if held is None else held]

    def track(self, duration: float | None = None, warnings: tuple[str, ...] = ()) -> Track:
        """With no `duration`, it ends just after its last frame begins."""
        vectors = np.stack([np.zeros(self._encoder.width, np.float32) if one is None else one for one in self._frames])
        between = np.flatnonzero([one is None for one in self._frames])
        vectors[between] = unit(vectors[between - 1] + vectors[between + 1])
        foreground = self._regions.build(len(vectors), np.stack(self._crops)) if self._regions and self._crops else None
        end = duration or self._starts[-1] + 0.002
        return Track(np.array(self._starts), vectors, end, self._encoder.id, warnings, foreground)

    def _pictures(self, deadline: float) -> Iterator[Pixels]:
        try:
            for step in self._steps:
                yield from step
                if time.monotonic() > deadline:
                    return
        except StoppedError:
            self.was_stopped = True
        else:
            self.is_done = True

    def _read(self, reader: FrameReader) -> Iterator[Iterator[Pixels]]:
        """After each step's pictures are encoded, every frame so far has a vector or two neighbours."""
        before = waiting = None
        for frame in reader:
            if before and waiting and self._can_interpolate(before, waiting, frame):
                yield self._add_both(waiting, frame)
                before, waiting = frame, None
                continue
            if waiting:
                yield self._add(before := waiting)
            waiting = frame
        if waiting:
            yield self._add(waiting)
        if self._finder:
            yield self._crops_of(self._finder.finish(reader.duration))

    def _can_interpolate(self, before: Thumbnail, frame: Thumbnail, after: Thumbnail) -> bool:
        """Never for a fixed camera, where a small change is the event."""
        return bool(self._finder and not self._finder.may_be_fixed and lies_between(before, frame, after))

    def _add_both(self, between: Thumbnail, after: Thumbnail) -> Iterator[Pixels]:
        yield from self._add(between, encode=False)
        yield from self._add(after)

    def _add(self, frame: Thumbnail, encode: bool = True) -> Iterator[Pixels]:
        place, vector = len(self._starts), self._known.get(milliseconds(frame.time))
        self._starts.append(frame.start)
        self._frames.append(vector)
        self.frame_times.append(milliseconds(frame.time))
        if encode and vector is None:
            self._owners.append(place)
            yield frame.pixels
        if self._finder:
            yield from self._crops_of(self._finder.add(HeldFrame(place, frame)))

    def _crops_of(self, shots: Iterable[FixedShot]) -> Iterator[Pixels]:
        for shot in shots:
            from whenabouts.media.foreground import ForegroundBuilder  # loads SciPy, which edited video can do without

            shape = self._encoder.frame_format
            self._regions = self._regions or ForegroundBuilder(shape.side, is_cropped=shape.crop_from is not None)
            for picture in self._regions.pictures(shot):
                self._owners.append(None)
                yield picture
