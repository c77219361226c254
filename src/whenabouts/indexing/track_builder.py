"""Encodes the frames that are chosen from a video, and the objects of a fixed camera."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Floats, Pixels, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.camerawork_meter import CameraworkMeter
from whenabouts.indexing.frame_vectors import FrameVectors
from whenabouts.indexing.interpolation import LONGEST_RUN, steady_run
from whenabouts.indexing.objects.fixed_shots import FixedShot, FixedShotFinder, HeldFrame
from whenabouts.media.decode.earlier_reading import milliseconds
from whenabouts.media.decode.reader import FrameReader
from whenabouts.media.decode.thumbnails import Thumbnail

if TYPE_CHECKING:
    from whenabouts.indexing.objects.builder import ObjectBuilder


class StoppedError(Exception):
    """Raised by a progress callback, to end the reading."""


class TrackBuilder:
    def __init__(
        self, reader: FrameReader, encoder: Encoder, finder: FixedShotFinder | None, known: Mapping[int, Floats]
    ) -> None:
        """`known` has vectors by their frame's time in milliseconds. With no `finder`, there are no objects."""
        self._encoder, self._finder, self._known = encoder, finder, known
        self._steps = self._read(reader)
        self._objects: ObjectBuilder | None = None
        self._starts: list[float] = []
        self._frames, self._camerawork = FrameVectors(), CameraworkMeter()
        self._crops: list[Floats] = []
        self._owners: list[int | None] = []  # of the pictures with the encoder: a frame's place, or None for a crop
        self.frame_times: list[int] = []
        self.is_done = self.was_stopped = False

    def work_for(self, seconds: float) -> None:
        # The encoder works on earlier pictures while it pulls later ones, so decoding and encoding overlap.
        vectors = self._encode(self._pictures(time.monotonic() + seconds))
        for place, vector in zip(self._owners, vectors, strict=True):
            if place is None:
                self._crops.append(vector)
            else:
                self._frames.set(place, vector)
        self._owners.clear()
        self._frames.settle(self._encode)

    @property
    def settled_until(self) -> float:
        """The frames from here on may yet turn out to be from a fixed camera."""
        held = self._finder.first_held if self._finder else None
        return self._starts[-1 if held is None else held]

    def track(self, duration: float | None = None, warnings: tuple[str, ...] = ()) -> Track:
        """With no `duration`, it ends just after its last frame begins."""
        vectors = self._frames.stacked()
        objects = self._objects.build(len(vectors), np.stack(self._crops)) if self._objects and self._crops else None
        end = duration or self._starts[-1] + 0.002
        camerawork = self._camerawork.measured()
        return Track(np.array(self._starts), vectors, end, self._encoder.id, warnings, objects, camerawork=camerawork)

    def _encode(self, pictures: Iterable[Pixels]) -> list[Floats]:
        vectors = list(self._encoder.encode_frames(pictures))
        if not np.isfinite(vectors).all():
            runtime = self._encoder.runtime
            raise ModelError(f"{self._encoder.name} overflows in the {runtime} runtime; use --runtime fp32")
        return vectors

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
        """Each step ends with a frame that is encoded."""
        frames, before = iter(reader), None
        ahead: list[Thumbnail] = []
        while ahead := [*ahead, *islice(frames, LONGEST_RUN - len(ahead))]:
            count = steady_run(before, ahead) if before and self._finder else 1
            yield self._add(ahead[:count])
            before, ahead = ahead[count - 1], ahead[count:]
        if self._finder:
            yield self._crops_of(self._finder.finish(reader.duration))

    def _add(self, run: Sequence[Thumbnail]) -> Iterator[Pixels]:
        for place, frame in enumerate(run, len(self._starts)):
            self._starts.append(frame.start)
            self._camerawork.add(frame.around or [(frame.time, frame.pixels)])
            self.frame_times.append(milliseconds(frame.time))
            known = self._known.get(self.frame_times[-1])
            if frame is not run[-1]:
                self._frames.defer(place, frame.pixels, known)
            elif known is not None:
                self._frames.set(place, known)
            else:
                self._owners.append(place)
                yield frame.pixels
            if self._finder:
                yield from self._crops_of(self._finder.add(HeldFrame(place, frame)))

    def _crops_of(self, shots: Iterable[FixedShot]) -> Iterator[Pixels]:
        for shot in shots:
            from whenabouts.indexing.objects.builder import (
                ObjectBuilder,  # loads SciPy, which edited video can do without
            )

            shape = self._encoder.frame_format
            self._objects = self._objects or ObjectBuilder(shape.side, is_cropped=shape.crop_from is not None)
            for picture in self._objects.pictures(shot):
                self._owners.append(None)
                yield picture
