"""Decodes a few keyframes from all over a video, for the quick pass."""

from collections.abc import Iterator
from pathlib import Path

from av.container import InputContainer
from av.video.stream import VideoStream

from whenabouts.media.decoding import TimedFrame
from whenabouts.media.earlier_reading import NOTHING_READ, EarlierReading
from whenabouts.media.packet_groups import Group
from whenabouts.media.sparse_decoding import SparseDecoder


class SpacedDecoder(SparseDecoder):
    """Gives one keyframe for every `spacing` seconds or so, and reads no more of a file than that if it can seek."""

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
            if keyframe := get_keyframe():
                start = 0 if last is None else (last + group.start) / 2
                yield TimedFrame(keyframe.frame, start, last := group.start, group.start, is_preferred=True)

    def _sought(self, duration: float) -> Iterator[Group]:
        self._end, last = duration, -1.0
        parts = max(round(duration / self._spacing), 1)
        for part in range(min(int(parts * self._earlier.start / duration), parts - 1), parts):
            # Past the middle of each part, since a seek goes back.
            if self.seek((part + 0.6) * duration / parts):
                found = next((one for one in self._timed_packets() if one[0].is_keyframe and one[1] >= 0), None)
                if found and found[1] > last:
                    packet, last, shift = found
                    yield Group(last, last, shift, [packet], [last])

    def _passing(self) -> Iterator[Group]:
        due = 0.0
        for group in self._groups():
            self._end = group.end
            if group.start >= due and group.packets[0].is_keyframe:
                due = group.start + self._spacing - group.length / 2
                yield Group(group.start, group.start, group.shift, group.packets[:1], [group.start])
