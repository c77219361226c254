"""The things that a user has named, a file each. docs/architecture.md gives the format."""

import json
import logging
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from whenabouts.core.errors import NotFoundError, StorageError
from whenabouts.core.examples import Example
from whenabouts.core.files import HASH_GLOB, refuse_newer, short_hash, write_atomically, writing_to
from whenabouts.core.types import Floats, unit

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class StoredExample(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    source: str  # a picture's name, or a moment as it is typed
    is_liked: bool
    still: bytes  # a JPEG, from which any other encoder makes its own vector
    encoder: str
    vectors: Annotated[list[bytes], Field(min_length=1)]  # in fp16: of the whole picture, and then of its crops
    category: str | None
    is_part: bool

    @classmethod
    def of(cls, example: Example, source: str, is_liked: bool, still: bytes, encoder: str) -> "StoredExample":
        vectors = [one.astype("<f2").tobytes() for one in (example.picture, *example.crops)]
        facts = {"category": example.category, "is_part": example.is_part}
        return cls.model_validate(
            {"source": source, "is_liked": is_liked, "still": still, "encoder": encoder, "vectors": vectors} | facts
        )

    def example(self) -> Example:
        vectors: Floats = unit(np.stack([np.frombuffer(one, "<f2") for one in self.vectors]).astype(np.float32))
        return Example(vectors[0], vectors[1:], self.category, self.is_part)


class StoredName(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: int = FORMAT_VERSION
    name: str
    sort: str
    examples: list[StoredExample]


class Names:
    def __init__(self, index: Path) -> None:
        self._folder = index / "names"

    def all(self) -> list[StoredName]:
        """One that is damaged stops no search."""
        found = []
        for file in self._folder.glob(f"{HASH_GLOB}.json"):
            try:
                found.append(_read(file))
            except StorageError as error:
                log.warning("%s", error)
        return sorted(found, key=lambda one: one.name.casefold())

    def get(self, name: str) -> StoredName | None:
        return _read(file) if (file := self._file(name)).exists() else None

    def known(self, name: str) -> StoredName:
        if not (found := self.get(name)):
            raise NotFoundError(f"nothing is named {name!r}")
        return found

    def save(self, named: StoredName) -> None:
        write_atomically(self._file(named.name), named.model_dump_json().encode())

    def forget(self, name: str) -> None:
        if not (file := self._file(name)).exists():
            raise NotFoundError(f"nothing is named {name!r}")
        with writing_to(file):
            file.unlink()

    def _file(self, name: str) -> Path:
        return self._folder / f"{short_hash(' '.join(name.casefold().split()))}.json"


def _read(file: Path) -> StoredName:
    try:
        refuse_newer(file, json.loads(content := file.read_bytes())["version"], FORMAT_VERSION)
        (named := StoredName.model_validate_json(content)).examples[0].example()
    except (OSError, ValueError, TypeError, LookupError, ValidationError) as error:
        raise StorageError(
            f"{file} is damaged, so the name in it is not known; delete it, and teach that again"
        ) from error
    return named
