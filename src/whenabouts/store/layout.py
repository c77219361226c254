"""The names that an index keeps for itself. A user's own files may lie beside them."""

import os
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from whenabouts.core.files import HASH_GLOB

_PAGE_FILES = ("collection.jsonl", "chapters.jsonl")
_FOLDERS = ("videos", "displaced", "tracks", "tags", "editions", "unfinished", "exported", "pruned", "alerts", "names")
_OWN = (*_PAGE_FILES, *_FOLDERS, *(f"{folder}/{HASH_GLOB}*" for folder in _FOLDERS))  # a star takes slashes too
_DEEPEST = 4  # pruned/<hash>/tracks/<file>


def is_kept_by_index(path: Path, indexes: Collection[Path]) -> bool:
    """Whether it exists or not. Besides these `indexes`, any folder that holds tracks is one."""
    real = Path(os.path.realpath(path))
    if any(os.path.realpath(index / name) == str(real) for index in indexes for name in (".", *_PAGE_FILES)):
        return True
    known = set(map(os.path.realpath, indexes))
    for folder in real.parents[:_DEEPEST]:
        name = real.relative_to(folder).as_posix().lower()  # a disk may ignore letter case
        if any(fnmatchcase(name, own) for own in _OWN) and (str(folder) in known or _has_tracks(folder)):
            return True
    return False


def _has_tracks(folder: Path) -> bool:
    try:
        return any(folder.glob(f"tracks/{HASH_GLOB}-*"))
    except OSError:
        return False
