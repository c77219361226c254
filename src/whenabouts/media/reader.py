"""Reads a file into keyframes, in one pass and in constant memory."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.media.change_detection import Keyframe, choose_keyframes
from whenabouts.media.container import open_video
from whenabouts.media.decoding import Decoder, TimedFrame
from whenabouts.media.frame_conversion import FrameConverter
from whenabouts.media.thumbnails import sample_thumbnails, spans_a_tick

MAX_HOURS = 100
_SHORTEST_SECONDS = 0.001  # the index counts in milliseconds


class KeyframeReader:
    """Iterate once; then `duration` and `warnings` are known.

    `on_progress` gets the seconds read and the header's duration, if it has one.
    """

    def __init__(
        self,
        path: Path,
        side: int,
        crop_from: int | None = None,
        on_progress: Callable[[float, float | None], None] = lambda read, total: None,
    ) -> None:
        self._path, self._side, self._crop_from, self._on_progress = path, side, crop_from, on_progress
        self.duration = 0.0
        self.warnings: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Keyframe]:
        with open_video(self._path) as (container, stream):
            decoder = Decoder(container, stream, spans_a_tick)
            frames = self._watch(decoder, decoder.stated_duration)
            yield from choose_keyframes(sample_thumbnails(frames, FrameConverter(stream), self._side, self._crop_from))
            self.warnings = decoder.warnings
        if not self.duration:
            raise VideoError(f"{self._path}: unreadable: no frame could be decoded")
        if self.duration < _SHORTEST_SECONDS:
            raise VideoError(f"{self._path}: unreadable: its frames last no time at all")

    def _watch(self, frames: Iterable[TimedFrame], stated_duration: float | None) -> Iterator[TimedFrame]:
        for timed in frames:
            if max(timed.end, stated_duration or 0) > MAX_HOURS * 3600:
                raise VideoError(f"{self._path}: longer than the limit of {MAX_HOURS} hours; split it")
            if int(timed.end) > int(self.duration):
                self._on_progress(timed.end, stated_duration)
            self.duration = timed.end
            yield timed
