"""The file of chapters whose ends were moved on the page. It has a line for each video."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from whenabouts.labels.line_file import LineFile, Undo
from whenabouts.research.datasets.reading import parse_own_json
from whenabouts.web.schemas import MovedChapter

FORMAT_VERSION = 1


class KeptChapters(BaseModel):
    version: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    id: str
    video: str  # its real path
    content: str  # its fingerprint, by which it is found again after a move
    steps: str | None = None  # the list in which a step was last moved
    moved: list[MovedChapter] = []


class _Line(NamedTuple):
    text: str
    id: str
    kept: KeptChapters


class ChapterStore:
    def __init__(self, path: Path) -> None:
        self.file = LineFile(path, _parse)

    def read(self) -> list[KeptChapters]:
        return [line.kept for line in self.file.lines()]

    def move(self, video: KeptChapters, is_its: Callable[[KeptChapters], bool], chapter: MovedChapter) -> Undo | None:
        """`video` is for one that has no line yet. A chapter that is back where it was found is no longer kept."""

        def change(lines: list[_Line]) -> list[_Line]:
            at = next((at for at, line in enumerate(lines) if is_its(line.kept)), len(lines))
            old = lines[at].kept if at < len(lines) else video
            moved = [one for one in old.moved if one.key != chapter.key]
            moved += [chapter] if chapter.span != chapter.found.span else []
            kept = video.model_copy(update={"id": old.id, "steps": video.steps or old.steps, "moved": moved})
            lines[at : at + 1] = [_Line(json.dumps(kept.model_dump()), kept.id, kept)] if moved else []
            return lines

        return self.file.edit(change)


def _parse(text: str, place: str) -> _Line:
    kept = parse_own_json(text, KeptChapters, place)
    return _Line(text, kept.id, kept)
