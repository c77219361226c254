"""A JSON Lines file that is changed a line at a time.

Each change reads the file, edits its lines and replaces the file, under a lock. So tabs and servers never write over
each other's work, a crash leaves the old file or the new, and lines from elsewhere stay as they are.
"""

import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from filelock import FileLock

from whenabouts.core.errors import ConflictError, InputError, StorageError
from whenabouts.core.files import write_atomically, writing_to
from whenabouts.research.datasets.reading import read_text


class Undo(NamedTuple):
    """What takes a change back: from line `place` of `file`, the lines `written` were `replaced`."""

    file: str
    place: int
    written: list[str]
    replaced: list[str]


class ParsedLine(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def id(self) -> str | None: ...


L = TypeVar("L", bound=ParsedLine)


class LineFile(Generic[L]):
    def __init__(self, path: Path, parse: Callable[[str, str], L]) -> None:
        """`parse` takes a line, and its place for an error's message."""
        if path.suffix.lower() != ".jsonl":
            raise InputError(f"what is saved is JSON Lines, so the name of {path} must end in .jsonl")
        self.path, self._parse = path.resolve(), parse
        self._parsed: dict[str, L] = {}  # by line, so that a change parses only what is new

    def lines(self) -> list[L]:
        texts, parsed = read_text(self.path).split("\n") if self.path.exists() else [], self._parsed
        lines = [
            parsed.get(text) or self._parse(text, f"{self.path}, line {number}")
            for number, text in enumerate(texts, 1)
            if text.strip()
        ]
        self._parsed = {line.text: line for line in lines}
        return lines

    def parse_anew(self) -> None:
        """For when the same lines have come to mean something else."""
        self._parsed = {}

    def edit(self, change: Callable[[list[L]], list[L]]) -> Undo | None:
        """None if nothing changed."""
        with writing_to(self.path), FileLock(self.path.with_name(f".{self.path.name}.lock")):
            if self.path.exists() and not self.path.stat().st_mode & stat.S_IWUSR:
                raise StorageError(f"cannot write {self.path}: it is read-only")
            old = self.lines()
            if (new := change(list(old))) == old:
                return None
            write_atomically(self.path, "".join([f"{line.text}\n" for line in new]).encode())
        first = _common_length(old, new)
        last = _common_length(old[first:][::-1], new[first:][::-1])
        written, replaced = ([line.text for line in lines[first : len(lines) - last]] for lines in (new, old))
        return Undo(str(self.path), first, written, replaced)

    def take_back(self, undo: Undo) -> None:
        replaced = [self._parse(text, "the change to undo") for text in undo.replaced]
        self.edit(lambda lines: _put_back(undo.place, undo.written, replaced, lines))


def _common_length(one: Sequence[L], other: Sequence[L]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a.text != b.text), min(len(one), len(other)))


def _put_back(place: int, written: list[str], replaced: list[L], lines: list[L]) -> list[L]:
    texts = [line.text for line in lines]
    if written and written[0] in texts:
        place = texts.index(written[0])
    before, after = lines[:place], lines[place + len(written) :]
    taken = {line.id for line in (*before, *after)} - {None}
    if texts[place : place + len(written)] != written or any(line.id in taken for line in replaced):
        raise ConflictError("that has been changed again since, so it cannot be undone")
    return [*before, *replaced, *after]
