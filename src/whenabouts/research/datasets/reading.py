"""Opens label files, gzipped or not, and names the place where one is wrong."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from whenabouts.core.errors import InputError
from whenabouts.core.text_encodings import decode_text

T = TypeVar("T")

Number = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]
Ends = tuple[Number, Number]

_files_read: ContextVar[list[Path]] = ContextVar("files_read")


@contextmanager
def noting_files() -> Iterator[list[Path]]:
    """Gathers the files that are read meanwhile."""
    files: list[Path] = []
    token = _files_read.set(files)
    try:
        yield files
    finally:
        _files_read.reset(token)


def read_bytes(path: Path) -> bytes:
    _files_read.get([]).append(path)
    try:
        content = path.read_bytes()
        return gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    """With every line ending as `\\n`."""
    return decode_text(read_bytes(path), path)


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield f"{path}, line {number}", line


def read_json(path: Path, shape: type[T]) -> T:
    return parse(read_text(path), shape, str(path), is_json=True)


def read_json_lines(path: Path, shape: type[T]) -> Iterator[tuple[str, T]]:
    for place, line in read_lines(path):
        yield place, parse(line, shape, place, is_json=True)


def parse_own_json(text: str, shape: type[T], place: str) -> T:
    """For our own formats. They hold file names, which need not be Unicode, and pydantic's parser refuses those."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * (error.lineno > 1)
        raise InputError(f"{place}: Invalid JSON: {error.msg} at {line}column {error.colno}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: Invalid JSON: a number is too long, or brackets are nested too deep") from error
    return parse(value, shape, place)


def read_own_json_lines(path: Path, shape: type[T]) -> Iterator[tuple[str, T]]:
    for place, line in read_lines(path):
        yield place, parse_own_json(line, shape, place)


def split_cells(path: Path, text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield f"{path}, line {line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}; check its quotation marks") from error


def read_table(path: Path, shape: type[T]) -> Iterator[T]:
    """A published CSV file, by its header."""
    rows = split_cells(path, read_text(path), ",")
    _, header = next(rows, ("", []))
    for place, cells in rows:
        yield parse(dict(zip(header, cells, strict=False)), shape, place)


def parse(value: Any, shape: type[T], place: str, is_json: bool = False) -> T:
    try:
        adapter: TypeAdapter[T] = _adapter(shape)  # type: ignore[arg-type]
        return adapter.validate_json(value) if is_json else adapter.validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ").replace(" at line 1 column", " at column")
        raise InputError(f'{place}: "{field}": {message}' if field else f"{place}: {message}") from error


def side_by_side(place: str, first: list[T], second: list[Any]) -> Iterator[tuple[T, Any]]:
    if len(first) != len(second):
        raise InputError(f"{place} has {len(first)} sentences and {len(second)} times")
    return zip(first, second, strict=True)


def plain_name(path: Path) -> str:
    return path.stem if path.suffix.lower() == ".gz" else path.name


def find_companion(path: Path, *patterns: str) -> Path | None:
    """The first file beside `path` that matches, gzipped or not."""
    matches = (sorted(path.parent.glob(pattern + ending)) for pattern in patterns for ending in ("", ".gz"))
    return next((files[0] for files in matches if files), None)


def need_companion(path: Path, *patterns: str) -> Path:
    if found := find_companion(path, *patterns):
        return found
    raise InputError(f"{path} needs {patterns[0]} beside it")


def read_split_lists(path: Path, pattern: str, splits: tuple[str, ...]) -> dict[str, str]:
    """Each video's split, from whichever lists of ids lie beside `path`."""
    lists = {split: find_companion(path, pattern.format(split)) for split in splits}
    return {line.strip(): split for split, file in lists.items() if file for _, line in read_lines(file)}


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
