"""Remembers the subtitle files that we wrote, so that none is taken for what is said in the video beside it."""

import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from whenabouts.core.errors import StorageError
from whenabouts.core.files import fingerprint, write_atomically
from whenabouts.media.subtitles.sidecars import SUFFIXES
from whenabouts.store.store import known_indexes

FORMAT_VERSION = 1


def note_export(path: Path) -> None:
    """By its content, since it may be downloaded, renamed or copied before it comes to lie there."""
    for index in filter(os.path.isdir, known_indexes()) if path.suffix.lower() in SUFFIXES else ():
        with suppress(StorageError):  # a read-only index takes no transcript either
            write_atomically(_mark(index, fingerprint(path)), json.dumps({"version": FORMAT_VERSION}).encode())


def note_exported_text(text: str, suffix: str) -> None:
    """Of a download."""
    with suppress(OSError), tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, f"export{suffix}")).write_bytes(text.encode())
        note_export(file)


def was_exported(content: str) -> bool:
    """`content` is a file's fingerprint."""
    return any(os.path.exists(_mark(index, content)) for index in known_indexes())  # noqa: PTH110 (never raises)


def _mark(index: Path, content: str) -> Path:
    return index / "exported" / f"{content}.json"
