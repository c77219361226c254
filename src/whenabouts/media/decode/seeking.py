"""Decodes from a given time. A seek may land too late, or on a packet that is wrongly marked as a keyframe."""

from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import Any

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from whenabouts.media.decode.frame_check import ShortcutError, is_whole_picture
from whenabouts.media.decode.frame_skipping import IsWanted
from whenabouts.media.decode.frames import Decoder, TimedFrame

SEEK_MARGIN = 1.0  # seconds: containers seek by decoding time, which runs ahead of showing time
_FURTHER = 4  # times as far back, for each new try
_MOST_DELAY = 32  # packets that a codec holds, to reorder them and to keep its threads busy


class SeekingDecoder(Decoder):
    """Begins with a sound frame at or before `start`, or raises `ShortcutError`. `start` may be moved on."""

    def __init__(
        self, container: InputContainer, stream: VideoStream, is_wanted: IsWanted | None = None, start: float = 0.0
    ) -> None:
        super().__init__(container, stream, is_wanted)
        self.start = start
        self._is_landing = False

    def __iter__(self) -> Iterator[TimedFrame]:
        yield from self._after_a_seek() if self.start and self.can_seek else self._from_the_beginning()

    def _from_the_beginning(self) -> Iterator[TimedFrame]:
        """If a stream begins with no whole picture, H.264's decoder may need every frame to find its way."""
        frames = super().__iter__()
        first = next(frames, None)
        begins = float((self._stream.start_time or 0) * (self._stream.time_base or 0)) - self.origin
        if self._skipper and not (first and first.start <= max(begins, 0) + SEEK_MARGIN):
            raise ShortcutError("the first frames are missing")
        yield from chain([first] if first else [], frames)

    def _after_a_seek(self) -> Iterator[TimedFrame]:
        margin, damaged_at = SEEK_MARGIN, self.first_damage
        start = min(self.start, self.stated_duration or self.start)
        while self.seek(max(start - margin, 0)):
            self._is_landing = True
            frames = super().__iter__()
            first, self.first_damage = next(frames, None), damaged_at
            if first and first.start <= self.start:
                yield from chain([first], frames)
                return
            if margin >= start:
                break
            margin *= _FURTHER
        raise ShortcutError("no seek leads to a sound frame")

    def _frames(self) -> Iterator[VideoFrame]:
        for frame in dropwhile(self._is_unsound, super()._frames()):
            self._is_landing = False
            yield frame

    def _is_unsound(self, frame: VideoFrame) -> bool:
        """H.264's decoder gives nothing until the picture is whole again, which with intra refresh is on a P-frame."""
        return self._is_landing and not (is_whole_picture(frame) or self._stream.codec_context.name == "h264")

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        """They end once a try has clearly failed."""
        too_late = 0
        for packet in super()._packets():
            if self._is_landing and packet is not None and packet.pts is not None and not packet.is_discard:
                too_late += packet.pts * packet.time_base - self.origin > self.start
                if too_late > _MOST_DELAY:
                    return
            yield packet
