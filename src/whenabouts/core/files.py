"""Writing files that are never seen half done, and recognising files by content."""

import gzip
import hashlib
import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whenabouts.core.errors import StorageError

PARTIAL_SUFFIX = ".partial"
HASH_GLOB = "[0-9a-f]" * 32  # so that a user's own files in the index folder are never taken for ours

_SAMPLES, _SAMPLE_BYTES = 64, 64 * 1024
_READ_WHOLE_BYTES = 32 * 1024 * 1024
_HEADER_BYTES = 16 * 1024


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Report a full disk or a refused write as an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Afterwards `path` holds its old content or all of the new, even after a crash."""
    with partial_file(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def refuse_newer(path: str | Path, version: int, known: int) -> None:
    """Of a stored format. A later one is never taken for damage, which would be written over."""
    if version > known:
        raise StorageError(f"{path} was written by a newer Whenabouts; upgrade to read it")


def write_json_lines(path: Path, rows: Iterable[object]) -> None:
    """Gzipped if its name says so."""
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    write_atomically(path, gzip.compress(content) if path.suffix.lower() == ".gz" else content)


@contextmanager
def partial_file(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path`, and its permissions, only if all goes well."""
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if path.exists():
                partial.touch(0o600)  # the old file may be private
            yield partial
            _copy_permissions(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    """As far as the system allows: a memory card has none, and only root can give a file away."""
    with suppress(OSError):
        before, written = old.stat(), new.stat()
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(new, -1, before.st_gid)
                os.chown(new, before.st_uid, -1)
        shutil.copystat(old, new)  # the mode, access lists and tags, but also the times
        os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))


def check_folder_writable(folder: Path) -> None:
    """Make it, and a file in it. Only trying tells, on a share."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()


def lies_in(path: Path, folders: Iterable[Path]) -> bool:
    """Whether it is in one of them, once all links are followed."""
    return any(map(Path(os.path.realpath(path)).is_relative_to, map(os.path.realpath, folders)))


def fingerprint(path: Path) -> str:
    """A hash of a small file, or of a large one's size and evenly spread samples."""
    return _hash_between(path, 0, path.stat().st_size, _READ_WHOLE_BYTES)


def is_sampled(size: int) -> bool:
    """Whether the fingerprint of such a file leaves some of it out."""
    return size > _READ_WHOLE_BYTES


def whole_hash(path: Path, on_progress: Callable[[], None] = lambda: None) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_SAMPLES * _SAMPLE_BYTES):
            digest.update(block)
            on_progress()
    return digest.hexdigest()[:32]


def body_hash(path: Path, size: int) -> str:
    """Of the first `size` bytes, without the header, which a recorder fills in when it stops."""
    return _hash_between(path, min(_HEADER_BYTES, size // 8), size, _SAMPLES * _SAMPLE_BYTES)


def _hash_between(path: Path, start: int, stop: int, most_read_whole: int) -> str:
    size = stop - start
    digest = hashlib.sha256(f"{size}:".encode())
    with path.open("rb") as file:
        if size <= most_read_whole:
            file.seek(start)
            digest.update(file.read(size))
        else:
            for sample in range(_SAMPLES):
                file.seek(start + (size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def is_hash(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{32}", text))


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
