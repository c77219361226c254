"""Indexes videos in threads. The next begins before the last has ended, so that short clips keep every core busy."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue

from whenabouts.core.errors import WhenaboutsError
from whenabouts.indexing.resuming import OnProgress
from whenabouts.indexing.time_left import TimeLeft
from whenabouts.indexing.track_builder import StoppedError
from whenabouts.media.container import stated_pixels

_THREADS = min(max((os.cpu_count() or 1) // 2, 2), 4)
_MOST_PIXELS = 2 * 1920 * 1088  # in one frame of each video that is being read, which bounds the memory
_NEAR_END = 30.0  # seconds of video
_WAKE_SECONDS = 0.1

Work = Callable[[OnProgress], None]  # writes a track file
Report = Callable[[float, float | None, float | None], None]  # seconds read, the duration, and the job's seconds left


@dataclass
class _Task:
    duration: float
    pixels: int
    future: Future[None] = field(init=False)
    reports: SimpleQueue[tuple[float, float | None] | None] = field(default_factory=SimpleQueue)  # None ends them
    resumed_at: float | None = None
    position: float = 0.0

    @property
    def read(self) -> float:
        return self.position - (self.resumed_at or 0)

    @property
    def left(self) -> float:
        return 0.0 if self.future.done() else max(self.duration - self.position, 0)


class ReadAhead:
    def __init__(self, upcoming: Iterable[Path], work_for: Callable[[Path], tuple[Path, Work] | None]) -> None:
        """`work_for` gives a video's track file and what writes it, or None if that is not needed after all."""
        self._upcoming, self._work_for = deque(upcoming), work_for
        self._time_left, self._read = TimeLeft(self._upcoming), 0.0
        self._tasks: dict[Path, _Task] = {}  # by track file, so that two copies of a video are read once
        self._pixels = cache(lambda video: stated_pixels(video) or _MOST_PIXELS)
        self._threads, self._stopping = ThreadPoolExecutor(_THREADS), threading.Event()

    def has_begun(self, file: Path) -> bool:
        return file in self._tasks

    def finish(self, video: Path, file: Path, work: Work, report: Report) -> None:
        """Errors are raised here, and `report` is called in this thread."""
        if self._upcoming and self._upcoming[0] == video:
            self._upcoming.popleft()
        task = self._tasks.get(file) or self._begin(video, file, work)
        while True:
            self._begin_next()
            with suppress(Empty):
                if not (progress := task.reports.get(timeout=_WAKE_SECONDS)):
                    break
                tasks = self._tasks.values()
                read, left = self._read + sum(one.read for one in tasks), sum(one.left for one in tasks)
                report(*progress, self._time_left.estimate(read, left))
        self._read += self._tasks.pop(file).read
        task.future.result()

    def close(self) -> None:
        """What is running saves a checkpoint first."""
        self._stopping.set()
        self._threads.shutdown(cancel_futures=True)

    def _begin_next(self) -> None:
        while self._upcoming and self._has_room():
            video = self._upcoming.popleft()
            with suppress(WhenaboutsError):  # it is reported in its turn
                if (needed := self._work_for(video)) and needed[0] not in self._tasks:
                    self._begin(video, *needed)
            self._time_left.take(video)

    def _has_room(self) -> bool:
        running = [task for task in self._tasks.values() if not task.future.done()]
        if len(running) >= _THREADS or any(task.left >= _NEAR_END for task in running):
            return False
        return not running or sum(task.pixels for task in running) + self._pixels(self._upcoming[0]) <= _MOST_PIXELS

    def _begin(self, video: Path, file: Path, work: Work) -> _Task:
        task = self._tasks[file] = _Task(self._time_left.take(video), self._pixels(video))

        def on_progress(seconds: float, duration: float | None) -> None:
            if self._stopping.is_set():
                raise StoppedError
            if task.resumed_at is None:
                task.resumed_at = seconds
            task.position, task.duration = seconds, duration or task.duration
            task.reports.put((seconds, duration))

        task.future = self._threads.submit(work, on_progress)
        task.future.add_done_callback(lambda _: task.reports.put(None))
        return task
