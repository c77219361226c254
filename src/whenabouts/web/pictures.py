"""The pictures that were sent to search with. They are kept in memory, so that such a search has an address."""

import hashlib
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.seen.likeness import picture_vector
from whenabouts.web.errors import NotFoundError

_KEPT = 32


class Picture(NamedTuple):
    content: bytes
    vector: Floats


class Pictures:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._kept, self._lock = encoder, LRUCache[str, Picture](_KEPT), Lock()

    def add(self, content: bytes) -> str:
        id_ = hashlib.sha256(content).hexdigest()[:12]
        picture = Picture(content, picture_vector(self._encoder, Path("that was sent"), content))
        with self._lock:
            self._kept[id_] = picture
        return id_

    def __getitem__(self, id_: str) -> Picture:
        with self._lock:
            if not (picture := self._kept.get(id_)):
                raise NotFoundError("the server no longer has that picture; choose it again")
        return picture
