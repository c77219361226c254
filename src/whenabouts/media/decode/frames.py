"""Decodes a stream into frames with the times that a player would show them at."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from whenabouts.core.times import format_time
from whenabouts.media.container import demux
from whenabouts.media.decode.frame_skipping import IsWanted, Skipper, can_skip

_RESTART_SECONDS = 1.0  # reordered frames step back by less than this; joined recordings by more
_JUMP_SECONDS = 10.0  # FFmpeg's own limit, in formats whose clock may jump
_MISSING_SECONDS = 0.5  # whole files agree with their header more closely than this


@dataclass(frozen=True)
class TimedFrame:
    """A frame that is on screen from `start` to `end`."""

    frame: VideoFrame
    start: float
    end: float
    time: float  # its own, which is `start` unless frames before it were left out
    is_preferred: bool = False  # to its neighbours, as the one to encode


class Decoder:
    """Iterates once over a stream's frames, going on past damage. `warnings` is complete afterwards.

    A frame that `is_wanted` refuses may be left out, and the one before it then lasts longer.
    """

    def __init__(self, container: InputContainer, stream: VideoStream, is_wanted: IsWanted | None = None) -> None:
        self._container, self._stream = container, stream
        self.origin = (container.start_time or 0) / av.time_base
        self.stated_duration = container.duration / av.time_base if container.duration else None
        self._clock_may_jump = Flags.ts_discont in Flags(container.format.flags)
        self.can_seek = not self._clock_may_jump and container.start_time is not None  # a timestamp places a frame
        self._period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
        self._position = 0.0
        self._packets_end = 0.0
        self.first_damage: float | None = None
        self._skipper = is_wanted and self.can_seek and can_skip(stream) and Skipper(self.origin, is_wanted)

    @property
    def warnings(self) -> tuple[str, ...]:
        read = max(self._packets_end, self._position)
        found = []
        cut_short = self.can_seek and (self.stated_duration or 0) - read > _MISSING_SECONDS
        if cut_short and self.stated_duration:
            found.append(
                f"unfinished recording: the readable part ends at {format_time(self._position)}"
                f" of {format_time(self.stated_duration)}"
            )
        if self.first_damage is not None and not (cut_short and read - self.first_damage < 1):
            found.append(f"damaged near {format_time(self.first_damage)}: some frames could not be read")
        return tuple(found)

    def seek(self, time: float) -> bool:
        """Make the next iteration begin at the keyframe before `time`. False if the container refuses."""
        try:
            self._container.seek(int((time + self.origin) / (self._stream.time_base or 1)), stream=self._stream)
        except av.FFmpegError:
            return False
        self._position = 0.0
        return True

    def __iter__(self) -> Iterator[TimedFrame]:
        shown: VideoFrame | None = None
        shift = -self.origin
        for frame in self._frames():
            expected = 0.0 if shown is None else self._position + self._period
            time = expected if frame.time is None else frame.time + shift
            if shown is not None and self._clock_breaks(time - self._position):
                shift += expected - time
                time = expected
            time = max(time, self._position)
            if shown is not None and time > self._position:
                yield TimedFrame(shown, self._position, time, self._position)
            shown, self._position = frame, time
        if shown is not None:
            held = float(shown.duration * shown.time_base) if shown.duration and shown.time_base else 0.0
            yield TimedFrame(shown, self._position, self._position + (held or self._period), self._position)

    def _clock_breaks(self, step: float) -> bool:
        return step < -_RESTART_SECONDS or (self._clock_may_jump and step > _JUMP_SECONDS)

    def _frames(self) -> Iterator[VideoFrame]:
        codec, before = self._stream.codec_context, None
        for packet in self._packets():
            # HEVC would number the pictures after a cut on from those before it, and drop some.
            if codec.name == "hevc" and before is not None and packet is not None and _is_cut(before, packet):
                yield from self._frames_of(None)
                codec.flush_buffers()
            yield from self._frames_of(before := packet)

    def _frames_of(self, packet: "av.Packet[Any] | None") -> list[VideoFrame]:
        if self._skipper:
            self._skipper.prepare_for(self._stream, packet)
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError:
            self._note_damage()
            return []
        if any(frame.is_corrupt for frame in frames):
            self._note_damage()
        return frames

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        # Every stream is read, since the header's duration is that of the longest.
        ticks = {stream.index: float(stream.time_base or 0) for stream in self._container.streams}  # fractions are slow
        try:
            for packet in demux(self._container):
                if packet.pts is not None and (tick := ticks.get(packet.stream_index)):
                    end = (packet.pts + (packet.duration or 0)) * tick
                    self._packets_end = max(self._packets_end, end - self.origin)
                if packet.size and packet.stream is self._stream:
                    yield packet
        except av.FFmpegError:
            self._note_damage()
        yield None  # drains the decoder

    def _note_damage(self) -> None:
        if self.first_damage is None:
            self.first_damage = self._position


def _is_cut(before: "av.Packet[Any]", after: "av.Packet[Any]") -> bool:
    """Whether an edit list joins two stretches here. Each comes with hidden packets, whose times overlap."""
    return after.is_keyframe and (before.is_discard or after.is_discard) and (after.dts or 0) <= (before.dts or 0)
