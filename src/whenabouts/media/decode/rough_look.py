"""A look between two keyframes at the frames that others refer to, which is quicker than decoding all."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue

from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from whenabouts.media.container import open_video
from whenabouts.media.decode.frame_skipping import for_a_rough_look, skip_all_but_references
from whenabouts.media.decode.group_decoding import GroupDecoder
from whenabouts.media.decode.group_selection import LEFT_TO_NEXT_KEYFRAME
from whenabouts.media.decode.packet_groups import LONGEST_UNSEEN, Group
from whenabouts.media.decode.thumbnails import Cells, cells_of

_STEP = 0.4  # seconds between the pictures of a long group
_MOST_PIXELS = 3840 * 2160  # of the groups that are looked at together, since each decoder holds frames of its own
_MOST_AT_ONCE = 4
_QUIET_RUN = 2  # after so many looks in a row that showed nothing, the next groups will need one too

Picture = tuple[float, Cells]


class RoughLook:
    """Each of these frames needs the one before it, so one group keeps only one core busy. Through a quiet stretch,
    the other cores therefore look at the groups ahead.
    """

    def __init__(self, path: Path, stream: VideoStream, codec: GroupDecoder) -> None:
        self._path, self._stream, self._codec = path, stream, codec
        self._workers = min(os.cpu_count() or 1, _MOST_AT_ONCE, _MOST_PIXELS // max(stream.width * stream.height, 1))
        self._opened = ExitStack()
        self._pool: ThreadPoolExecutor | None = None
        self._idle: SimpleQueue[GroupDecoder] = SimpleQueue()
        self._coming: list[Group] = []
        self._begun: dict[float, Future[list[Picture]]] = {}  # by their group's start
        self._quiet_run, self._quiet_until = 0, 0.0

    def close(self) -> None:
        self._opened.close()

    def expect(self, groups: Sequence[Group]) -> None:
        self._coming = [*self._coming[-1:], *(one for one in groups if one.is_whole and one.length > LONGEST_UNSEEN)]

    def pictures(self, group: Group, until: float) -> Iterator[Picture]:
        """Whoever sees something in them stops early."""
        run = self._quiet_run if group.start == self._quiet_until else 0
        self._begun = {start: look for start, look in self._begun.items() if start >= group.start}
        if run >= _QUIET_RUN and self._workers > 1 and not self._codec.is_on_hardware:
            self._begin([one for one in self._coming if one.start >= group.start][: self._workers + 1])
        if group.start in self._begun and until == _usual_end(group):
            yield from self._begun[group.start].result()
        else:
            yield from self._look(self._codec, group, until)
        self._quiet_run, self._quiet_until = run + 1, group.end

    def _begin(self, groups: Sequence[Group]) -> None:
        if not self._pool:
            for _ in range(self._workers):
                stream = self._opened.enter_context(open_video(self._path))[1]
                self._idle.put(GroupDecoder(self._path, stream, None))
                stream.codec_context.thread_count = 1
                # A third of the time, and it moves a cell's colour less than a visible change does.
                stream.codec_context.options["skip_loop_filter"] = "nokey"
            self._pool = self._opened.enter_context(ThreadPoolExecutor(self._workers))
        for group in groups:
            if group.start not in self._begun:
                self._begun[group.start] = self._pool.submit(self._look_ahead, group)

    def _look_ahead(self, group: Group) -> list[Picture]:
        codec = self._idle.get()
        try:
            return list(self._look(codec, group, _usual_end(group)))
        finally:
            self._idle.put(codec)

    def _look(self, codec: GroupDecoder, group: Group, until: float) -> Iterator[Picture]:
        step, shrinker = _STEP if group.length > LONGEST_UNSEEN else 0, VideoReformatter()
        seen = passed = group.start
        for frame in codec.frames(for_a_rough_look(self._stream, group.up_to(until)), skip_all_but_references):
            time = passed if frame.pts is None else float(frame.pts * (self._stream.time_base or 0)) + group.shift
            if 2 * time - passed > seen + step or time >= until - (time - passed):  # the next would be too late
                yield (seen := time), cells_of(frame, shrinker)
            passed = time


def _usual_end(group: Group) -> float:
    return group.end - LEFT_TO_NEXT_KEYFRAME
