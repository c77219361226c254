"""Estimates how long the indexing of many videos will still take."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from whenabouts.media.container import stated_duration

_PROBING_SECONDS = 0.01  # for each estimate, so that a large library does not wait for all its headers
_SETTLING_SECONDS = 3.0


class TimeLeft:
    """From the seconds of video that were read so far. A video whose header is not read yet is judged by its size."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._sizes = {path: _size_of(path) for path in paths}  # of those whose header is not read
        self._durations: dict[Path, float] = {}
        self._waiting_bytes, self._waiting_seconds = sum(self._sizes.values()), 0.0
        self._probed_bytes, self._probed_seconds = 1, 0.0
        self._began = time.monotonic()

    def take(self, path: Path) -> float:
        """It waits no longer. Gives its likely duration."""
        if path in self._sizes:
            self._probe(path)
        self._waiting_seconds -= (duration := self._durations.pop(path, 0.0))
        return duration

    def estimate(self, read: float, left_in_running: float) -> float | None:
        """Both arguments are seconds of video."""
        now = time.monotonic()
        while self._sizes and time.monotonic() - now < _PROBING_SECONDS:
            self._probe(next(reversed(self._sizes)))
        if not read or now - self._began < _SETTLING_SECONDS:
            return None
        left = left_in_running + self._waiting_seconds + self._by_size(self._waiting_bytes)
        return max(left, 0) * (now - self._began) / read

    def _probe(self, path: Path) -> None:
        self._waiting_bytes -= (size := self._sizes.pop(path))
        if duration := stated_duration(path):
            self._probed_bytes, self._probed_seconds = self._probed_bytes + size, self._probed_seconds + duration
        self._durations[path] = duration or self._by_size(size)
        self._waiting_seconds += self._durations[path]

    def _by_size(self, size: int) -> float:
        return size * self._probed_seconds / self._probed_bytes


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0
