"""Turns names into models, which stay loaded between calls."""

import os
from functools import lru_cache
from pathlib import Path

from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.cache import converted
from whenabouts.encoders.encoder import Encoder


def load_encoder(name: str | os.PathLike[str] | None = None, runtime: str | None = None) -> Encoder:
    name = os.fspath(name or os.environ.get("WHENABOUTS_ENCODER") or DEFAULT_ENCODER)
    return _load(name, converted(name), runtime or os.environ.get("WHENABOUTS_RUNTIME") or "auto")


@lru_cache(maxsize=2)
def _load(name: str, folder: Path, runtime: str) -> Encoder:
    return Encoder(name, folder, runtime)
