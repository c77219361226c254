"""A checksum beside each file of a converted model. Damaged weights still load, and give wrong vectors."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from whenabouts.core.errors import ModelError, StorageError
from whenabouts.core.files import write_atomically, writing_to

_SUFFIX = ".crc32"
_ALWAYS_READ_BYTES = 32 * 1024 * 1024  # a few milliseconds
_BLOCK_BYTES = 1024 * 1024


class DamagedModelError(ModelError):
    def __init__(self, file: Path) -> None:
        super().__init__(f"{file} is damaged; check the disk, or set WHENABOUTS_CACHE to another folder")
        self.file = file


class FileState(NamedTuple):
    """Any write changes it."""

    inode: int
    size: int
    modified: int
    changed: int


def state_of(file: Path) -> FileState | None:
    with suppress(OSError):
        found = file.stat()
        return FileState(found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    return None


def save_checksum(file: Path) -> None:
    with writing_to(file):
        state = state_of(file)
        _save(file, _crc32(file), state)


def has_checksum(file: Path) -> bool:
    return _checksum_file(file).exists()


def is_checksum(file: Path) -> bool:
    return file.suffix == _SUFFIX


def checked_files(folder: Path) -> list[Path]:
    return sorted(file.with_suffix("") for file in folder.glob(f"*{_SUFFIX}"))


def is_intact(file: Path, thorough: bool = True) -> bool:
    """Unless `thorough`, a large file is read only if it was written to since it was last checked."""
    if not (state := state_of(file)):
        return False
    try:
        saved = json.loads(_checksum_file(file).read_bytes())
        is_unchanged = saved["state"] == list(state)
        if is_unchanged and not thorough and state.size > _ALWAYS_READ_BYTES:
            return True
        if _crc32(file) != saved["crc32"]:
            return False
    except (OSError, ValueError, KeyError, TypeError):
        return False
    if not is_unchanged:
        with suppress(StorageError):
            _save(file, saved["crc32"], state)
    return True


def check_intact(*files: Path, thorough: bool = True) -> None:
    for file in files:
        if not is_intact(file, thorough):
            raise DamagedModelError(file)


def _checksum_file(file: Path) -> Path:
    return file.with_name(file.name + _SUFFIX)


def _save(file: Path, crc32: int, state: FileState | None) -> None:
    write_atomically(_checksum_file(file), json.dumps({"crc32": crc32, "state": state}).encode())


def _crc32(file: Path) -> int:
    value = 0
    with file.open("rb") as reading:
        while block := reading.read(_BLOCK_BYTES):
            value = zlib.crc32(block, value)
    return value
