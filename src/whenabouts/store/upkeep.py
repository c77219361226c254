"""Keeps the index from growing with videos that are gone, with no one running `prune`."""

import logging
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import StorageError
from whenabouts.core.files import body_hash, writing_to
from whenabouts.core.wording import count
from whenabouts.store.moves import find_moved
from whenabouts.store.store import Record, Store
from whenabouts.store.track_file import read_header
from whenabouts.store.trash import KEPT_DAYS

log = logging.getLogger(__name__)


def tidy(store: Store, folders: Iterable[str | Path]) -> None:
    """Forget what was deleted under these folders. Others are not looked at, since a dead share would hang."""
    if starts := tuple(os.path.join(os.path.realpath(folder), "") for folder in folders):  # noqa: PTH118
        forget_deleted(store, [record for record in store.records() if record.path.startswith(starts)])


def forget_deleted(store: Store, records: Iterable[Record]) -> None:
    """Those of them that surely were. One that was only renamed or moved nearby is remembered at its new place."""
    deleted = {record for record in records if record.folders and record.is_deleted}
    with suppress(StorageError), writing_to(store.folder):  # a read-only index stays as it is
        if deleted:
            store.check_writable()
            wanted = _contents_besides(store, deleted)
            moved = find_moved(store, lost := [record for record in deleted if record.fingerprint not in wanted])
            store.move(moved)
            gone = [record for record in lost if record not in moved]
            store.trash.add(store.files_of({record.fingerprint for record in gone}))
            store.trash.add(store.checkpoints(deleted))
            for record in deleted:
                store.forget(record)
            if gone:
                log.info(
                    "Forgot %s. Any that is seen within %d days, here or elsewhere, needs no indexing.",
                    count(len(gone), "deleted video"),
                    KEPT_DAYS,
                )
        store.trash.delete(overdue := store.trash.keys(only_overdue=True))
        if deleted or overdue:
            store.drop_leftovers()


def release_replaced(store: Store, old: Record) -> None:
    """Its path has another content now. If the file only grew, the new track holds all of the old."""
    with suppress(OSError):  # prune would see to it
        if old.fingerprint in _contents_besides(store, ()):
            return
        files = store.files_of({old.fingerprint})
        if any(_has_grown(old, file) for file in files):
            for file in files:
                file.unlink(missing_ok=True)
        elif old.folders:  # otherwise it may be on another card
            store.trash.add(files)
        store.drop_leftovers()


def _contents_besides(store: Store, left_out: Collection[Record]) -> set[str]:
    return {record.fingerprint for record in (*store.records(), *store.displaced()) if record not in left_out}


def _has_grown(old: Record, track: Path) -> bool:
    video, resume = file_of(Path(old.path)), (read_header(track) or {}).get("resume")
    return bool(resume and resume["size"] < video.stat().st_size and body_hash(video, resume["size"]) == resume["hash"])
