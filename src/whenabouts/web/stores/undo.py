"""Remembers how to take back the last changes. They are files in the cache, so that they outlast the server."""

import json
import logging
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from whenabouts.core.errors import NotFoundError, StorageError
from whenabouts.core.files import write_atomically, writing_to
from whenabouts.labels.line_file import LineFile, Undo

log = logging.getLogger(__name__)

_KEPT = 200


class UndoHistory:
    def __init__(self, folder: Path, files: Iterable[LineFile[Any]]) -> None:
        self._folder, self._files, self._lock = folder, {str(file.path): file for file in files}, Lock()

    def headers(self, undo: Undo | None) -> dict[str, str]:
        """For the reply to a change, which is saved whether or not it can be undone."""
        if not undo:
            return {}
        token = secrets.token_hex(8)
        try:
            with writing_to(self._folder):
                self._folder.mkdir(0o700, parents=True, exist_ok=True)  # the labels may be private
            write_atomically(self._folder / f"{token}.json", json.dumps(undo).encode())
        except StorageError as error:
            log.warning("changes cannot be undone: %s", error)
            return {}
        with suppress(OSError):  # another server may be at it too
            for old in sorted(self._folder.glob("*.json"), key=lambda one: -one.stat().st_mtime_ns)[_KEPT:]:
                old.unlink()
        return {"Whenabouts-Undo": token}

    def undo(self, token: str) -> None:
        with self._lock:
            undo, kept = None, self._folder / f"{token}.json"
            with suppress(OSError, ValueError, TypeError):
                undo = Undo(*json.loads(kept.read_bytes())) if re.fullmatch("[0-9a-f]+", token) else None
            if not undo or undo.file not in self._files:
                raise NotFoundError("that change can no longer be undone")
            self._files[undo.file].take_back(undo)
            with writing_to(kept):
                kept.unlink(missing_ok=True)
