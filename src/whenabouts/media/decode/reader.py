"""Reads a file into the frames that stand for it, in one pass and in constant memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

from av.container import InputContainer
from av.video.stream import VideoStream

from whenabouts.core.errors import InputError, VideoError
from whenabouts.media.container import open_video
from whenabouts.media.decode.change_detection import choose_frames
from whenabouts.media.decode.earlier_reading import NOTHING_READ, EarlierReading, milliseconds
from whenabouts.media.decode.fallback_decoding import FallbackDecoder, Shortcut
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.frames import Decoder, TimedFrame
from whenabouts.media.decode.spaced_decoding import SpacedDecoder, count_of_parts
from whenabouts.media.decode.sparse_decoding import SparseDecoder, has_usable_keyframes, is_worth_thinning
from whenabouts.media.decode.thumbnails import Thumbnail, sample_thumbnails, spans_a_tick

MAX_HOURS = 100
QUICK_SPACING = 8.0  # seconds
_SHORTEST_SECONDS = 0.001  # the index counts in milliseconds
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
        self._spaced_until = 0.0  # up to here, only frames that are far apart were decoded
        self.duration = 0.0
        self.warnings: tuple[str, ...] = ()
        self.first_damage = earlier.damaged_at  # a time

    def __iter__(self) -> Iterator[Thumbnail]:
        with open_video(self._path) as (container, stream):
            shortcuts = list(self._shortcuts(container, stream))
            decoder = FallbackDecoder(self._path, container, stream, shortcuts, spans_a_tick, self._earlier)
            stated = decoder.current.stated_duration
            self._on_progress(max(self._start, self._earlier.seen_until), stated)
            thumbnails = sample_thumbnails(self._watch(decoder), FrameConverter(stream), self._side, self._crop_from)
            chosen = choose_frames(thumbnails)
            yield from self._far_apart(chosen, stated) if self._is_quick else chosen
            self.warnings, self.first_damage = decoder.current.warnings, decoder.current.first_damage
        if self.duration <= self._start:
            raise VideoError(f"{self._path}: unreadable: no frame could be decoded")
        if self.duration < _SHORTEST_SECONDS:
            raise VideoError(f"{self._path}: unreadable: its frames last no time at all")

    def _shortcuts(self, container: InputContainer, stream: VideoStream) -> Iterator[Shortcut]:
        """The quickest first."""
        path, setting = self._path, decoding_setting()
        if not has_usable_keyframes(container, stream):
            return
        if self._is_quick and setting != "all":
            yield lambda container, stream, earlier: SpacedDecoder(path, container, stream, QUICK_SPACING, earlier)
        sought = self._start if Decoder(container, stream).can_seek else 0.0
        if setting != "all" and is_worth_thinning(container, stream):
            yield partial(SparseDecoder, path, hardware=setting == "auto")
        elif self._earlier.seen_until - sought > _LONGEST_REPEAT:  # this one passes over packets
            yield partial(SparseDecoder, path, hardware=False, selective=False)

    def _watch(self, decoder: FallbackDecoder) -> Iterable[TimedFrame]:
        stated = decoder.current.stated_duration
        for timed in decoder:
            if max(timed.end, stated or 0) > MAX_HOURS * 3600:
                raise VideoError(f"{self._path}: longer than the limit of {MAX_HOURS} hours; split it")
            if int(timed.end) > int(self.duration):
                self._on_progress(max(timed.end, self._earlier.seen_until), stated)
            self.duration, self.first_damage = timed.end, decoder.current.first_damage
            if isinstance(decoder.current, SpacedDecoder):
                self._spaced_until = timed.end
            is_known = milliseconds(timed.time) in self._earlier.frame_times
            yield replace(timed, is_preferred=True) if is_known else timed

    def _far_apart(self, frames: Iterable[Thumbnail], stated: float | None) -> Iterator[Thumbnail]:
        """The one that stands for the middle of each part of the video. The first begins where the reading does."""
        length = stated / count_of_parts(stated, QUICK_SPACING) if stated else QUICK_SPACING
        first_start, has_given = None, False
        for frame, following in pairwise(chain(frames, [None])):
            assert frame
            first_start = frame.start if first_start is None else first_start
            end = following.start if following else self.duration
            spans_a_middle = int(frame.start / length + 0.5) != int(end / length + 0.5)
            if frame.start < self._spaced_until or spans_a_middle or not (following or has_given):
                yield frame if has_given else replace(frame, start=first_start)
                has_given = True
