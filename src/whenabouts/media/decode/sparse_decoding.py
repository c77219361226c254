"""Decodes keyframes, and the frames between them only where there is reason to. docs/method.md has the method."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, compress, pairwise
from pathlib import Path
from typing import NamedTuple

from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from whenabouts.media.decode.earlier_reading import NOTHING_READ, EarlierReading
from whenabouts.media.decode.frame_check import ShortcutError, is_whole_picture
from whenabouts.media.decode.frame_skipping import Skipper, can_skip
from whenabouts.media.decode.frames import Decoder, TimedFrame
from whenabouts.media.decode.group_decoding import GroupDecoder, hardware_for
from whenabouts.media.decode.group_selection import GroupSelector, Plan
from whenabouts.media.decode.packet_groups import LONGEST_UNSEEN, Group, Packet, groups_of_pictures
from whenabouts.media.decode.packet_sizes import SizeReader, looks_damaged
from whenabouts.media.decode.rough_look import RoughLook
from whenabouts.media.decode.thumbnails import Cells, cells_of, spans_a_tick

_TIMED_FORMATS = {"flv", "matroska", "mov", "mpegts", "mxf"}  # their packets have times, and mark the keyframes
_PROGRESSIVE = (0, 1)  # FFmpeg's field orders: unknown, and progressive
_LEAST_PIXEL_RATE = 960 * 540 * 29  # a second. With less, decoding all costs little beside the model.
_LEAST_HARDWARE_SECONDS = 20  # a shorter video is done before the device has started
_BATCH, _BATCH_BYTES = min(max(os.cpu_count() or 1, 4), 6), 48_000_000  # of groups whose keyframes are decoded at once


def has_usable_keyframes(container: InputContainer, stream: VideoStream) -> bool:
    """Not if it is interlaced: a keyframe's packet may then hold one field only."""
    codec = stream.codec_context
    is_timed = container.start_time is not None and container.format.name.partition(",")[0] in _TIMED_FORMATS
    return (is_timed and codec.field_order in _PROGRESSIVE) or (codec.codec.intra_only and bool(container.duration))


def is_worth_thinning(container: InputContainer, stream: VideoStream) -> bool:
    rate = stream.guessed_rate or stream.average_rate or 25
    return stream.width * stream.height * rate >= _LEAST_PIXEL_RATE and has_usable_keyframes(container, stream)


class _Keyframe(NamedTuple):
    frame: VideoFrame
    cells: Cells


_GetKeyframe = Callable[[], _Keyframe | None]


class SparseDecoder(Decoder):
    """A frame lasts from when its picture probably began, which may be before its own time.

    It raises `ShortcutError` where the file is not as its packets say. The frames that it gave until then are right.
    """

    def __init__(
        self,
        path: Path,
        container: InputContainer,
        stream: VideoStream,
        earlier: EarlierReading = NOTHING_READ,
        hardware: bool = True,
        selective: bool = True,
    ) -> None:
        """Unless it is `selective`, all groups are decoded that were not read earlier."""
        super().__init__(container, stream)
        is_long = (self.stated_duration or _LEAST_HARDWARE_SECONDS) >= _LEAST_HARDWARE_SECONDS
        device = hardware_for(stream) if hardware and is_long and is_worth_thinning(container, stream) else None
        self._codec = GroupDecoder(path, stream, device)
        self._look = RoughLook(path, stream, self._codec)
        self._earlier, self._end, self._is_selective = earlier, 0.0, selective
        self._shrinker = VideoReformatter()
        self._first_group: Group | None = None  # of the file, which may have been cut out of a longer stream

    def __iter__(self) -> Iterator[TimedFrame]:
        shown: TimedFrame | None = None
        with closing(self._codec), closing(self._look):
            for timed in self._frames_with_starts():
                self._position = max(timed.start, self._position)
                if shown and self._position > shown.start:
                    yield replace(shown, end=self._position)
                shown = replace(timed, start=self._position)
        if shown:
            self._position = max(self._end, shown.start + self._period)
            yield replace(shown, end=self._position)

    def _frames_with_starts(self) -> Iterator[TimedFrame]:
        selector, size_reader = GroupSelector(), SizeReader()
        onset: float | None = None
        last: list[tuple[Group, _GetKeyframe] | None] = [None]
        for current, following in pairwise(chain(self._with_keyframes(self._groups()), last)):
            assert current
            group, keyframe = current[0], current[1]()
            next_keyframe = following[1]() if keyframe and following else None
            sizes, plan = size_reader.read(group), Plan(group.end, group.end)
            is_judged = self._is_selective and (next_keyframe or not following)
            if self._was_seen(group):
                plan = Plan(max(self._earlier.known_among(group.times), default=group.start), group.end)
            elif keyframe and is_judged and not looks_damaged(group, self._stream):
                next_cells = next_keyframe.cells if next_keyframe else None
                plan = selector.plan(group, sizes, keyframe.cells, next_cells, partial(self._look.pictures, group))

            is_enough = plan.until <= group.start
            frames = [(group.start, keyframe.frame)] if keyframe and is_enough else self._decode(group, plan.until)
            for time, frame in frames:
                is_keyframe = time == group.start and keyframe is not None
                is_preferred = is_keyframe and self._is_selective and not self._was_seen(group)
                yield TimedFrame(frame, onset if is_keyframe and onset else time, time, time, is_preferred)
            onset, self._end = plan.onset if plan.onset < group.end else None, group.end

    def _groups(self) -> Iterator[Group]:
        earlier = self._earlier
        has_sought = self.can_seek and earlier.start > LONGEST_UNSEEN
        if has_sought and not self.seek(earlier.start - LONGEST_UNSEEN):
            raise ShortcutError("a seek was refused")
        for at, group in enumerate(groups_of_pictures(self._timed_packets(), self._period, self._tick)):
            if not at and has_sought and group.start > earlier.start:
                raise ShortcutError("a seek landed too late")
            if not at and not has_sought:
                self._first_group = group
            is_needed = not self._was_seen(group) or group.start <= earlier.start or earlier.known_among(group.times)
            if is_needed and group.end > earlier.start and group.is_shown:
                yield group

    def _was_seen(self, group: Group) -> bool:
        return group.end < self._earlier.seen_until and group.is_whole

    def _timed_packets(self) -> Iterator[tuple[Packet, float, float]]:
        shift, latest, stored_at, has_shown = -self.origin, -self._period, None, False
        for packet in self._packets():
            if packet is None:
                return
            own = latest + self._period - shift if packet.pts is None else packet.pts * self._tick
            if packet.dts is not None and not packet.is_discard:
                if stored_at is not None and self._clock_breaks(packet.dts * self._tick - stored_at):
                    shift = latest + self._period - own
                stored_at = packet.dts * self._tick
            if packet.is_keyframe and has_shown and own + shift < latest:
                raise ShortcutError("a keyframe is shown before a frame that is stored ahead of it")
            if not packet.is_discard:
                latest, has_shown = max(latest, own + shift), True
            yield packet, own + shift, shift

    def _with_keyframes(self, groups: Iterable[Group]) -> Iterator[tuple[Group, _GetKeyframe]]:
        """Several are decoded at once, so that each has a core. That waits until one is wanted."""
        for batch in _batches(groups):
            self._look.expect(batch)
            keyframes = cache(partial(self._keyframes, batch))
            for at, group in enumerate(batch):
                yield group, partial(_at, keyframes, at) if group.is_whole else lambda: None

    def _keyframes(self, groups: Sequence[Group]) -> list[_Keyframe | None]:
        """None for one that is hidden or damaged."""
        usable = [one.is_whole and one.start >= 0 and not one.packets[0].is_discard for one in groups]
        frames = iter(self._first_frames(list(compress(groups, usable))))
        found = [next(frames) if is_usable else None for is_usable in usable]
        return [_Keyframe(frame, cells_of(frame, self._shrinker)) if frame else None for frame in found]

    def _first_frames(self, groups: Sequence[Group]) -> Sequence[VideoFrame | None]:
        if len(packets := [group.packets[0] for group in groups]) > 1:
            together = self._codec.frames(packets, is_checked=False)
            frames = [frame for frame in together if is_whole_picture(frame) and not frame.is_corrupt]
            if [frame.pts for frame in frames] == [packet.pts for packet in packets]:
                return frames
        # Between open groups, a codec may drop a keyframe or put it out of order.
        return [self._alone(group) for group in groups]

    def _alone(self, group: Group) -> VideoFrame | None:
        frames = list(self._codec.frames(group.packets[:1], is_checked=self._must_decode(group)))
        return next((frame for frame in frames if is_whole_picture(frame) and not frame.is_corrupt), None)

    def _must_decode(self, group: Group) -> bool:
        """Whether each packet should give a frame. Where not, decoding all of the file would give no more."""
        lacks_keyframe = group is self._first_group and not group.packets[0].is_keyframe
        return not (lacks_keyframe or looks_damaged(group, self._stream))

    def _decode(self, group: Group, until: float) -> Iterator[tuple[float, VideoFrame]]:
        skipper = Skipper(-group.shift, spans_a_tick).prepare_for if can_skip(self._stream) else None
        packets, is_checked = group.up_to(until), self._must_decode(group)
        for frame in self._codec.frames(packets, skipper, self._note_damage, group.goes_on, is_checked):
            yield self._time_of(frame, group), frame

    def _time_of(self, frame: VideoFrame, group: Group) -> float:
        return self._position + self._period if frame.pts is None else frame.pts * self._tick + group.shift

    @cached_property
    def _tick(self) -> float:
        return float(self._stream.time_base or 0)


def _batches(groups: Iterable[Group]) -> Iterator[list[Group]]:
    batch: list[Group] = []
    for group in groups:
        batch.append(group)
        if len(batch) >= _BATCH or sum(one.size for one in batch) > _BATCH_BYTES:
            yield batch
            batch = []
    yield batch


def _at(keyframes: Callable[[], list[_Keyframe | None]], at: int) -> _Keyframe | None:
    return keyframes()[at]
