"""Keeps the results of long work as they come, a line each, so that it can go on after a kill."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from whenabouts.core.files import writing_to

T = TypeVar("T")


class Journal(Generic[T]):
    def __init__(self, path: Path, shape: type[T]) -> None:
        self.path, self._entries = path, TypeAdapter(shape)

    # The standard library's JSON, since pydantic's refuses a file name that is not Unicode.
    def read(self) -> Iterator[T]:
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError):  # a line that was cut off is done again
                yield self._entries.validate_python(json.loads(line))

    def add(self, entry: T) -> None:
        line = json.dumps(self._entries.dump_python(entry))
        with writing_to(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(f"\n{line}".encode())  # the break first closes a line that was cut off

    def discard(self) -> None:
        with writing_to(self.path):
            self.path.unlink(missing_ok=True)
