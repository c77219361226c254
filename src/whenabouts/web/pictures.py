"""The pictures that were sent to search with. They are kept in memory, so that such a search has an address."""

import hashlib
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from whenabouts.core.errors import NotFoundError
from whenabouts.core.examples import Example
from whenabouts.core.types import Pixels
from whenabouts.encoders.encoder import Encoder
from whenabouts.media.images import read_upright
from whenabouts.search.taking_examples import PICTURE_SIDE, example_of_picture

_KEPT = 64


class Picture(NamedTuple):
    content: bytes
    example: Example

    @property
    def pixels(self) -> Pixels:
        return _decoded(self.content)


class Pictures:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._kept, self._lock = encoder, LRUCache[str, Picture](_KEPT), Lock()

    def add(self, content: bytes) -> str:
        id_ = hashlib.sha256(content).hexdigest()[:12]
        picture = Picture(content, example_of_picture(self._encoder, _decoded(content)))
        with self._lock:
            self._kept[id_] = picture
        return id_

    def __getitem__(self, id_: str) -> Picture:
        with self._lock:
            if not (picture := self._kept.get(id_)):
                raise NotFoundError("the server no longer has that picture; choose it again")
        return picture


def _decoded(content: bytes) -> Pixels:
    return np.asarray(read_upright(Path("that was sent"), PICTURE_SIDE, content))
