"""Remembers how to take back the last changes."""

import secrets
from threading import Lock

from cachetools import LRUCache

from whenabouts.web.errors import NotFoundError
from whenabouts.web.line_file import Undo

_KEPT = 200


class UndoHistory:
    def __init__(self) -> None:
        self._undos, self._lock = LRUCache[str, Undo](_KEPT), Lock()

    def headers(self, undo: Undo | None) -> dict[str, str]:
        """For the reply to a change."""
        if not undo:
            return {}
        with self._lock:
            self._undos[token := secrets.token_hex(8)] = undo
        return {"Whenabouts-Undo": token}

    def undo(self, token: str) -> None:
        with self._lock:
            if not (undo := self._undos.get(token)):
                raise NotFoundError("that change can no longer be undone")
            undo()
            del self._undos[token]
