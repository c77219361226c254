"""Writing files that are never seen half done, and recognising files by content."""

import gzip
import hashlib
import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from whenabouts.core.errors import InputError, StorageError

PARTIAL_SUFFIX = ".partial"

_SAMPLES, _SAMPLE_BYTES = 64, 64 * 1024
_READ_WHOLE_BYTES = 32 * 1024 * 1024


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


def write_json_lines(path: Path, rows: Iterable[object]) -> None:
    """Gzipped if its name says so."""
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    write_atomically(path, gzip.compress(content) if path.suffix.lower() == ".gz" else content)


@contextmanager
def partial_file(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if all goes well."""
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def check_writable(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before long work: each output has a place to go, and is neither an input nor another output."""
    taken = [path for path in inputs if path]
    for path in filter(None, outputs):
        with writing_to(path):
            if any(
                path.resolve() == one.resolve() or (path.exists() and one.exists() and path.samefile(one))
                for one in taken
            ):
                raise InputError(f"{path} is also named as another file of this command, and would be overwritten")
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
        taken.append(path)


def refuse_to_overwrite(paths: Iterable[Path], option: str) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise InputError(f"{path} already exists; name another file, or replace it with {option}")


def fingerprint(path: Path) -> str:
    """A hash of a small file, or of a large one's size and evenly spread samples."""
    size = path.stat().st_size
    digest = hashlib.sha256(f"{size}:".encode())
    with path.open("rb") as file:
        if size <= _READ_WHOLE_BYTES:
            digest.update(file.read())
        else:
            for sample in range(_SAMPLES):
                file.seek((size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
                digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
