"""Looks for indexed videos that are no longer where they were."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.library.store import Record, Store
from whenabouts.media.discovery import all_files

_MOST_NEIGHBOURS = 200_000  # files outside the indexed folders, since the folder above may hold a whole disk


def find_moved(store: Store, lost: Collection[Record], indexed: Iterable[Record]) -> dict[Record, Record]:
    """The new record of each lost video that is found. Only files of the right size are read."""
    by_size: dict[int, list[Record]] = {}
    for record in lost:
        by_size.setdefault(record.size, []).append(record)
    moved: dict[Record, Record] = {}
    for path, is_neighbour in _likely_places(lost, indexed) if lost else ():
        with suppress(OSError, VideoError):
            stat = path.stat()
            alike = [one for one in by_size.get(stat.st_size, ()) if one not in moved]
            if is_neighbour:  # a move keeps the date, and a mere copy out there is no part of the library
                alike = [one for one in alike if one.modified_ns == stat.st_mtime_ns]
            if alike:
                now = store.look_at(path)
                moved |= {one: now for one in alike if one.fingerprint == now.fingerprint}
        if len(moved) == len(lost):
            break
    return moved


def _likely_places(lost: Iterable[Record], indexed: Iterable[Record]) -> Iterator[tuple[Path, bool]]:
    """The files under the folders that they were in and those of other videos. Then the neighbours, one folder up."""
    old = sorted({Path(record.path).parent for record in lost})
    others = sorted({Path(record.path).parent for record in indexed})
    above = sorted({folder.parent for folder in old if not os.path.ismount(folder) and folder.parent.name})
    visited: set[str] = set()
    yield from ((path, False) for folder in [*old, *others] for path in all_files(folder, visited=visited))
    neighbours = ((path, True) for folder in above for path in all_files(folder, visited=visited))
    yield from islice(neighbours, _MOST_NEIGHBOURS)
