"""Follows folders as their videos come, change and go."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from whenabouts.core.addresses import file_of
from whenabouts.store.named_videos import PathOrRecord
from whenabouts.store.store import Record

log = logging.getLogger(__name__)

SETTLE_SECONDS = 4.0  # without a change, before a file counts as copied
RESCAN_SECONDS = 10.0  # a network share does not tell what other machines write to it

_TICK_SECONDS = 0.25
_IDLE_PER_SCAN, _BUSY_PER_SCAN = 20, 4  # waits, in the time that a scan takes, so that a large share is not kept busy

FileState = tuple[int, int, int]  # the size, and the times of the last write and the last change


class Listed(NamedTuple):
    source: PathOrRecord  # as it was found
    real: Path
    state: FileState | None  # None if it is offline or cannot be reached
    is_settled: bool


def state_of(path: Path) -> FileState | None:
    with suppress(OSError):
        stat = file_of(path).stat()
        return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return None


class FolderWatcher:
    """The system's events only say when to look. What is there is always taken from `list_sources`."""

    def __init__(self, paths: Sequence[Path], list_sources: Callable[[], Sequence[PathOrRecord]]) -> None:
        self._paths, self._list_sources = paths, list_sources
        self._unchanged_since: dict[tuple[Path, FileState | None], float] | None = None
        self._looked_at, self._scan_seconds, self._is_due = 0.0, 0.0, False

    def look(self) -> list[Listed]:
        began, files, since = time.monotonic(), [], {}
        for source in self._list_sources():
            if isinstance(source, Record):
                files.append(Listed(source, Path(source.path), None, True))
                continue
            real = Path(os.path.realpath(source))
            key = real, (state := state_of(real))
            now = time.monotonic()
            # At first only the file's own times can tell. Later they are not trusted, as a share has its own clock.
            age = max(time.time() - max(state[1:]) / 1e9, 0) if state and self._unchanged_since is None else 0
            since[key] = (self._unchanged_since or {}).get(key, now - age)
            files.append(Listed(source, real, state, not state or now - since[key] >= SETTLE_SECONDS))
        self._unchanged_since, self._looked_at = since, time.monotonic()
        self._scan_seconds, self._is_due = self._looked_at - began, not all(file.is_settled for file in files)
        return files

    def look_soon(self) -> None:
        self._is_due = True

    def follow(self, stop: threading.Event) -> Iterator[list[Listed]]:
        """What is there, each time that it may have changed."""
        for has_changed in self._ticks(stop):
            self._is_due |= has_changed
            idle_wait = max(RESCAN_SECONDS, _IDLE_PER_SCAN * self._scan_seconds)
            wait = _BUSY_PER_SCAN * self._scan_seconds if self._is_due else idle_wait
            if time.monotonic() - self._looked_at >= wait:
                yield self.look()

    def _ticks(self, stop: threading.Event) -> Iterator[bool]:
        import watchfiles

        tick = round(1000 * _TICK_SECONDS)
        try:
            events = watchfiles.watch(
                *filter(os.path.exists, self._paths),
                watch_filter=None,
                debounce=tick,
                rust_timeout=tick,
                yield_on_timeout=True,
                stop_event=stop,
                force_polling=False,
                ignore_permission_denied=True,
            )
            for number, changes in enumerate(events):
                yield bool(changes) or not number  # something may have come before the system began to watch
        except (OSError, RuntimeError, UnicodeError) as error:  # such as too many folders for the system's limit
            log.info("The system cannot report changes (%s), so the folders are looked at now and then.", error)
        while not stop.wait(_TICK_SECONDS):
            yield False
