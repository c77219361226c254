"""Reads a file into the frames that stand for it, in one pass and in constant memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from av.container import InputContainer
from av.video.stream import VideoStream

from whenabouts.core.errors import InputError, VideoError
from whenabouts.media.change_detection import choose_frames
from whenabouts.media.container import open_video
from whenabouts.media.decoding import Decoder, TimedFrame
from whenabouts.media.earlier_reading import NOTHING_READ, EarlierReading, milliseconds
from whenabouts.media.frame_conversion import FrameConverter
from whenabouts.media.spaced_decoding import SpacedDecoder
from whenabouts.media.sparse_decoding import SparseDecoder, has_usable_keyframes, is_worth_thinning
from whenabouts.media.thumbnails import Thumbnail, sample_thumbnails, spans_a_tick

MAX_HOURS = 100
QUICK_SPACING = 8.0  # seconds
_SHORTEST_SECONDS = 0.001  # the index counts in milliseconds
_SEEK_MARGIN = 1.0  # seconds: containers seek by decoding time, which runs ahead of showing time
_LONGEST_REPEAT = 45.0  # seconds of small pictures that are decoded again in full
_DECODINGS = ("auto", "software", "all")


def decoding_setting() -> str:
    if (setting := os.environ.get("WHENABOUTS_DECODING", "").lower() or "auto") not in _DECODINGS:
        raise InputError(f"WHENABOUTS_DECODING is {setting!r}; choose from {', '.join(_DECODINGS)}")
    return setting


class FrameReader:
    """Iterate once; then `duration` and `warnings` are known.

    `on_progress` gets the seconds read and the header's duration, if it has one. A `quick` reader gives frames that
    are far apart, and decodes only those if the file allows.
    """

    def __init__(
        self,
        path: Path,
        side: int,
        crop_from: int | None = None,
        on_progress: Callable[[float, float | None], None] = lambda read, total: None,
        earlier: EarlierReading = NOTHING_READ,
        quick: bool = False,
    ) -> None:
        self._path, self._side, self._crop_from, self._on_progress = path, side, crop_from, on_progress
        self._earlier, self._start, self._is_quick = earlier, earlier.start, quick
        self.duration = 0.0
        self.warnings: tuple[str, ...] = ()
        self.first_damage = earlier.damaged_at  # a time

    def __iter__(self) -> Iterator[Thumbnail]:
        yield from self._read(from_keyframes=self._is_quick)
        if self._is_quick and not self.duration:  # it has no keyframe that can be decoded alone
            yield from self._read(from_keyframes=False)
        if self.duration <= self._start:
            raise VideoError(f"{self._path}: unreadable: no frame could be decoded")
        if self.duration < _SHORTEST_SECONDS:
            raise VideoError(f"{self._path}: unreadable: its frames last no time at all")

    def _read(self, from_keyframes: bool) -> Iterator[Thumbnail]:
        with open_video(self._path) as (container, stream):
            decoder = self._decoder(container, stream, from_keyframes)
            decoder.first_damage = self.first_damage
            self._on_progress(max(self._start, self._earlier.seen_until), decoder.stated_duration)
            thumbnails = sample_thumbnails(self._watch(decoder), FrameConverter(stream), self._side, self._crop_from)
            chosen = choose_frames(thumbnails)
            yield from _far_apart(chosen) if self._is_quick and not isinstance(decoder, SpacedDecoder) else chosen
            self.warnings, self.first_damage = decoder.warnings, decoder.first_damage

    def _decoder(self, container: InputContainer, stream: VideoStream, from_keyframes: bool) -> Decoder:
        setting, has_keyframes = decoding_setting(), has_usable_keyframes(container, stream)
        if from_keyframes and has_keyframes:
            return SpacedDecoder(self._path, container, stream, QUICK_SPACING, self._earlier)
        if setting != "all" and is_worth_thinning(container, stream):
            return SparseDecoder(self._path, container, stream, self._earlier, hardware=setting == "auto")
        decoder = Decoder(container, stream, spans_a_tick)
        sought = self._start if decoder.can_seek else 0.0
        if has_keyframes and self._earlier.seen_until - sought > _LONGEST_REPEAT:  # this one passes over packets
            return SparseDecoder(self._path, container, stream, self._earlier, hardware=False, selective=False)
        if sought:
            decoder.seek(sought - _SEEK_MARGIN)
        return decoder

    def _watch(self, decoder: Decoder) -> Iterable[TimedFrame]:
        for timed in decoder:
            if max(timed.end, decoder.stated_duration or 0) > MAX_HOURS * 3600:
                raise VideoError(f"{self._path}: longer than the limit of {MAX_HOURS} hours; split it")
            if int(timed.end) > int(self.duration):
                self._on_progress(max(timed.end, self._start, self._earlier.seen_until), decoder.stated_duration)
            self.duration, self.first_damage = timed.end, decoder.first_damage
            if timed.end > self._start:
                is_preferred = timed.is_preferred or milliseconds(timed.time) in self._earlier.frame_times
                yield replace(timed, start=max(timed.start, self._start), is_preferred=is_preferred)


def _far_apart(frames: Iterable[Thumbnail]) -> Iterator[Thumbnail]:
    due = 0.0
    for frame in frames:
        if frame.start >= due:
            due = frame.start + QUICK_SPACING
            yield frame
