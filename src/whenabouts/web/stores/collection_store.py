"""The file of collected moments."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from whenabouts.core.errors import ConflictError
from whenabouts.core.types import Span
from whenabouts.labels.line_file import LineFile, Undo
from whenabouts.research.datasets.reading import parse_own_json
from whenabouts.web.schemas import Probability, Seconds, Sentence

FORMAT_VERSION = 1


class Collected(BaseModel):
    version: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    id: str
    video: str  # its real path
    content: str | None  # its fingerprint, by which it is found again after a move
    query: Sentence
    start: Seconds
    end: Seconds
    score: Probability
    is_sentence: bool = True  # or else the query only names the moment


class _Line(NamedTuple):
    text: str
    id: str
    moment: Collected


class CollectionStore:
    def __init__(self, path: Path) -> None:
        self.file = LineFile(path, _parse)

    def read(self) -> list[Collected]:
        return [line.moment for line in self.file.lines()]

    def add(self, moments: Sequence[Collected]) -> Undo | None:
        """One that is there already is not added again."""

        def change(lines: list[_Line]) -> list[_Line]:
            known = {_key(line.moment) for line in lines}
            return [*lines, *map(_line, {_key(one): one for one in moments if _key(one) not in known}.values())]

        return self.file.edit(change)

    def move_ends(self, id_: str, span: Span) -> Undo | None:
        def change(lines: list[_Line]) -> list[_Line]:
            if all(line.id != id_ for line in lines):
                raise ConflictError("that moment was removed from the collection elsewhere")
            return [_line(one.moment.model_copy(update=vars(span))) if one.id == id_ else one for one in lines]

        return self.file.edit(change)

    def remove(self, ids: Collection[str]) -> Undo | None:
        return self.file.edit(lambda lines: [line for line in lines if line.id not in ids])

    def reorder(self, ids: Sequence[str]) -> Undo | None:
        """These change places with each other, and the others stay where they are."""
        places = {id_: at for at, id_ in enumerate(ids)}

        def change(lines: list[_Line]) -> list[_Line]:
            moved = iter(sorted((line for line in lines if line.id in places), key=lambda line: places[line.id]))
            return [next(moved) if line.id in places else line for line in lines]

        return self.file.edit(change)


def _parse(text: str, place: str) -> _Line:
    moment = parse_own_json(text, Collected, place)
    return _Line(text, moment.id, moment)


def _line(moment: Collected) -> _Line:
    return _Line(json.dumps(moment.model_dump()), moment.id, moment)


def _key(moment: Collected) -> tuple[object, ...]:
    return moment.video, moment.query, moment.start, moment.end
