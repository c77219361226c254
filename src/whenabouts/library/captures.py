"""Stores the tags that date a video, so that a search opens no video, and an offline one keeps its date."""

import json
from contextlib import suppress
from pathlib import Path

from whenabouts.core.errors import StorageError
from whenabouts.core.files import write_atomically
from whenabouts.library.catalog import Row
from whenabouts.library.store import TAGS_SUFFIX, Record, Store
from whenabouts.media.capture import TAGS, Capture, read_capture

FORMAT_VERSION = 1


def capture_of(store: Store, record: Record, duration: float, offline: bool, stamp: str) -> Capture:
    """`stamp` is that of its track. The rules are applied each time, since the name and the time zone may change."""

    def read(name: str) -> Row | None:
        tags = _stored(file := store.tags_path(record.fingerprint))
        if tags is None and not offline:
            from whenabouts.media.container import stated_tags  # loads PyAV

            if (tags := stated_tags(Path(record.path), TAGS)) is None:
                return None
            with suppress(StorageError):  # the catalog has them all the same
                write_atomically(file, json.dumps({"version": FORMAT_VERSION, "tags": tags}).encode())
        return (json.dumps(tags or {}),)

    name = record.fingerprint + TAGS_SUFFIX
    row = store.catalog.rows("tags", {name: f"{stamp}:{offline}"}, read).get(name)
    return read_capture(record.path, json.loads(row[0]) if row else {}, duration)


def _stored(file: Path) -> dict[str, str] | None:
    """None if it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        content = json.loads(file.read_bytes())
        if content["version"] > FORMAT_VERSION:
            raise StorageError(f"{file} was written by a newer Whenabouts; upgrade to read it")
        return {name: str(value) for name, value in content["tags"].items()}
    return None
