"""Decodes a video by a shortcut for as long as that holds, and goes on from there in a plainer way."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from av.container import InputContainer
from av.video.stream import VideoStream

from whenabouts.media.container import open_video
from whenabouts.media.decode.earlier_reading import NOTHING_READ, EarlierReading
from whenabouts.media.decode.frame_check import ShortcutError
from whenabouts.media.decode.frame_skipping import IsWanted
from whenabouts.media.decode.frames import Decoder, TimedFrame
from whenabouts.media.decode.seeking import SeekingDecoder

log = logging.getLogger(__name__)

Shortcut = Callable[[InputContainer, VideoStream, EarlierReading], Decoder]


class FallbackDecoder:
    """Iterates once over the frames from `earlier.start` on. `current` is the decoder that gave the last one.

    When the `shortcuts` have failed, every frame is decoded: after a seek, or else from the file's beginning.
    """

    def __init__(
        self,
        path: Path,
        container: InputContainer,
        stream: VideoStream,
        shortcuts: Sequence[Shortcut],
        is_wanted: IsWanted,
        earlier: EarlierReading = NOTHING_READ,
    ) -> None:
        self._path, self._earlier = path, earlier
        self._ways: list[Shortcut] = [
            *shortcuts,
            lambda container, stream, earlier: SeekingDecoder(container, stream, is_wanted, earlier.start),
            lambda container, stream, earlier: Decoder(container, stream),
        ]
        self.current = self._ways.pop(0)(container, stream, earlier)

    def __iter__(self) -> Iterator[TimedFrame]:
        position, damaged_at = self._earlier.start, self._earlier.damaged_at
        with ExitStack() as opened:
            while True:
                self.current.first_damage, start = damaged_at, position
                try:
                    for timed in self.current:
                        if timed.end > start:
                            position, damaged_at = timed.end, self.current.first_damage
                            yield timed if timed.start >= start else replace(timed, start=start)
                    return
                except ShortcutError as error:
                    log.debug("%s: decoding more plainly from %.1f s on: %s", self._path, position, error)
                container, stream = opened.enter_context(open_video(self._path))
                self.current = self._ways.pop(0)(container, stream, replace(self._earlier, start=position))
