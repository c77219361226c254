"""Looks for indexed videos that are no longer where they were."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.media.discovery.video_files import all_files
from whenabouts.store.store import Record, Store

_MOST_NEIGHBOURS = 200_000  # files outside the indexed folders, since the folder above may hold a whole disk
_MOST_NEAR = 50_000  # files that a search waits for


def find_moved(store: Store, lost: Collection[Record], indexed: Iterable[Record] | None = None) -> dict[Record, Record]:
    """The new record of each lost video that is found. Only files of the right size are read.

    Without the other videos that are `indexed`, only the folders that were named, then or now, are searched.
    """
    by_size: dict[int, list[Record]] = {}
    for record in lost:
        by_size.setdefault(record.size, []).append(record)
    moved: dict[Record, Record] = {}
    for path, is_neighbour in _near_places(store, lost) if indexed is None else _likely_places(lost, indexed):
        if len(moved) == len(lost):
            break
        with suppress(OSError, VideoError):
            stat = path.stat()
            alike = [one for one in by_size.get(stat.st_size, ()) if one not in moved]
            if is_neighbour:  # a move keeps the date, and a mere copy out there is no part of the library
                alike = [one for one in alike if one.modified_ns == stat.st_mtime_ns]
            if alike:
                now = store.look_at(path)
                moved |= {one: now for one in alike if one.fingerprint == now.fingerprint}
    return moved


def _near_places(store: Store, lost: Iterable[Record]) -> Iterator[tuple[Path, bool]]:
    visited: set[object] = set()
    roots = [*sorted({record.root for record in lost}), *map(Path, sorted(store.named))]
    return islice(((path, False) for root in roots for path in all_files(root, visited=visited)), _MOST_NEAR)


def _likely_places(lost: Collection[Record], indexed: Iterable[Record]) -> Iterator[tuple[Path, bool]]:
    """The files under the folders that they were in and those of other videos. Then the neighbours, further up."""
    old = sorted({record.root for record in lost})
    others = sorted({Path(record.path).parent for record in indexed})
    above = sorted(set(filter(None, (_folder_above(*one) for one in {(one.root, one.device) for one in lost}))))
    visited: set[object] = set()
    yield from ((path, False) for folder in [*old, *others] for path in all_files(folder, visited=visited))
    neighbours = ((path, True) for folder in above for path in all_files(folder, visited=visited))
    yield from islice(neighbours, _MOST_NEIGHBOURS)


def _folder_above(folder: Path, device: int) -> Path | None:
    """The nearest that is still there, if it is on the same drive."""
    for above in folder.parents:
        with suppress(OSError):
            return above if above.stat().st_dev == device and above.name else None
    return None
