"""Decodes a few frames from all over a video, for the quick pass."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from whenabouts.media.decode.earlier_reading import NOTHING_READ, EarlierReading
from whenabouts.media.decode.frame_check import ShortcutError
from whenabouts.media.decode.frame_skipping import skip_all_but_references
from whenabouts.media.decode.frames import TimedFrame
from whenabouts.media.decode.packet_groups import Group, Packet
from whenabouts.media.decode.sparse_decoding import SparseDecoder

_SHORTEST_FOR_TWO = 4.0  # seconds: one frame says little of a clip
_MOST_PIXELS = 30_000_000  # that are decoded to reach a frame. That takes about as long as encoding it.
_WIDEST_GAP = 4  # times the spacing. With keyframes further apart, most of the video would go unseen.


def count_of_parts(duration: float, spacing: float) -> int:
    """A video is divided into parts of equal length, and each gives one frame."""
    return max(round(duration / spacing), 2 if duration >= _SHORTEST_FOR_TWO else 1)


class SpacedDecoder(SparseDecoder):
    """Gives one frame for every `spacing` seconds or so, and reads no more of a file than that if it can seek."""

    def __init__(
        self,
        path: Path,
        container: InputContainer,
        stream: VideoStream,
        spacing: float,
        earlier: EarlierReading = NOTHING_READ,
    ) -> None:
        super().__init__(path, container, stream, earlier, hardware=False)  # it would not pay for so few frames
        self._spacing = spacing

    @property
    def warnings(self) -> tuple[str, ...]:
        return ()

    def _frames_with_starts(self) -> Iterator[TimedFrame]:
        last = None
        groups = self._sought(self.stated_duration) if self.can_seek and self.stated_duration else self._passing()
        for group, get_keyframe in self._with_keyframes(groups):
            time = group.times[-1]
            frame = self._last_frame(group) if time > group.start else (found := get_keyframe()) and found.frame
            if frame:
                self._check_gap(last, time)
                start = 0 if last is None else (last + time) / 2
                yield TimedFrame(frame, start, last := time, time, is_preferred=True)
        if last is None:
            raise ShortcutError("no keyframe can be decoded alone")
        self._check_gap(last, self._end)

    def _check_gap(self, last: float | None, time: float) -> None:
        if time - max(last or 0, self._earlier.start) > _WIDEST_GAP * self._spacing:
            raise ShortcutError("the keyframes are too far apart")

    def _last_frame(self, group: Group) -> VideoFrame | None:
        def prepare(stream: VideoStream, packet: Packet) -> None:
            stream.codec_context.skip_frame = "DEFAULT"
            if packet is not group.packets[-1]:
                skip_all_but_references(stream, packet)

        frames = self._codec.frames(group.up_to(group.end), prepare, is_checked=self._must_decode(group))
        return next((frame for frame in frames if frame.pts == group.packets[-1].pts and not frame.is_corrupt), None)

    def _sought(self, duration: float) -> Iterator[Group]:
        self._end, last = duration, -1.0
        parts = count_of_parts(duration, self._spacing)
        length = duration / parts
        for part in range(min(int(self._earlier.start / length), parts - 1), parts):
            middle = (part + 0.5) * length
            if self.seek(middle + 0.1 * length):  # a seek goes back
                group = self._from_keyframe(middle, near=length / 4)
                if group and group.times[-1] > last:
                    last = group.times[-1]
                    yield group

    def _from_keyframe(self, wanted: float, near: float) -> Group | None:
        """The next keyframe. If it is not `near` the wanted time and little lies between, the packets up to that."""
        timed = dropwhile(lambda one: not one[0].is_keyframe or one[1] < 0 or one[0].is_discard, self._timed_packets())
        if not (first := next(timed, None)):
            return None
        keyframe, start, shift = first
        group = Group(start, start, shift, [keyframe], [start])
        if near < wanted - start < _MOST_PIXELS / (self._stream.width * self._stream.height or 1) * self._period:
            for packet, time, _ in timed:
                group.packets.append(packet)
                group.times.append(time)
                if time >= wanted and not packet.is_discard:
                    return replace(group, end=time)
        return Group(start, start, shift, [keyframe], [start])

    def _passing(self) -> Iterator[Group]:
        due = 0.0
        for group in self._groups():
            self._end = group.end
            if group.start >= due and group.packets[0].is_keyframe and not group.packets[0].is_discard:
                due = group.start + self._spacing - group.length / 2
                yield Group(group.start, group.start, group.shift, group.packets[:1], [group.start])
