"""Works out which videos a user's paths mean."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import VideoError
from whenabouts.core.wording import count, listed
from whenabouts.media.discovery.system_folders import system_folder_at
from whenabouts.media.discovery.video_files import walk
from whenabouts.store.store import Record, Store

log = logging.getLogger(__name__)

PathOrRecord = Path | Record  # a file, or the record of one that is out of reach


def select(
    store: Store, paths: Iterable[Path], on_error: Callable[[VideoError], None], photos: bool | None = False
) -> list[PathOrRecord]:
    """Files as given, folders walked, and what was indexed at a path that is now offline.

    With `photos` as None, a folder gives those of its photos that the index has.
    """
    sources: list[PathOrRecord] = []
    takes_photo = None if photos is False else (lambda photo: True) if photos else store.has_record
    for path in paths:
        try:
            if path.is_dir():
                store.note_named(path)
            found: list[PathOrRecord] = (
                list(walk(path, on_error, takes_photo)) if path.is_dir() else [path] if file_of(path).exists() else []
            )
            if not found:
                found += _offline_under(store, path.resolve())
            if not found:
                on_error(VideoError(f"{path}: " + ("no videos here" if path.exists() else "no such file or folder")))
        except (OSError, RuntimeError) as error:
            on_error(VideoError(f"{path}: {getattr(error, 'strerror', error)}"))
        else:
            sources += found
    return sources


def without_moved(records: Iterable[Record]) -> list[Record]:
    """Drop the old places of videos that have since been seen elsewhere."""
    placed = sorted(((one.is_online, one.changed_ns, one) for one in records), key=lambda row: row[:2], reverse=True)
    kept, contents = [], set()
    for is_online, _, record in placed:
        if is_online or record.fingerprint not in contents:
            kept.append(record)
            contents.add(record.fingerprint)
    return sorted(kept, key=lambda record: record.path)


def outside_system_folders(records: list[Record]) -> list[Record]:
    """An index from an earlier release may hold a recycle bin along with the videos around it."""
    folders = {os.path.dirname(record.path) for record in records}  # noqa: PTH120 (pathlib is slow for thousands)
    systems = {folder: system for folder in folders if (system := system_folder_at(folder))}
    if not systems:
        return records
    # One with no indexed video around it was chosen by the user.
    around = {place for folder in map(PurePath, folders - systems.keys()) for place in (folder, *folder.parents)}
    left_out = {folder for folder, system in systems.items() if system.parent in around}
    kept = [record for record in records if os.path.dirname(record.path) not in left_out]  # noqa: PTH120
    if left_out:
        log.info(
            "Passed over %s in %s. Name such a folder to search it, or to prune it.",
            count(len(records) - len(kept), "indexed video"),
            listed(sorted({systems[folder] for folder in left_out})),
        )
    return kept


def _offline_under(store: Store, path: Path) -> list[Record]:
    under = (record for record in store.records() if Path(file_of(record.path)).is_relative_to(path))
    offline = (record for record in under if not record.is_online and not record.is_drive_here)
    return outside_system_folders(without_moved(offline))
