"""The cache folder, which is apart from the index. Everything in it can be made again."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from whenabouts.core.errors import StorageError
from whenabouts.core.files import short_hash, write_atomically
from whenabouts.encoders.manifest import FORMAT_VERSION

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("WHENABOUTS_CACHE") or user_cache_path("whenabouts", appauthor=False)).expanduser()


def models_folder(version: int = FORMAT_VERSION) -> Path:
    return cache_folder() / f"models-v{version}"


def downloads_folder() -> Path:
    return cache_folder() / "downloads"


def tell_once(advice: str) -> None:
    """In all runs, and not only in this one."""
    mark = cache_folder() / "told" / short_hash(advice)
    if log.isEnabledFor(logging.INFO) and not mark.exists():
        log.info("%s", advice)
        with suppress(StorageError):
            write_atomically(mark, b"")
