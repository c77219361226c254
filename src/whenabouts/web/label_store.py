"""The labels file that the page writes.

Each change reads the file, edits its lines and replaces the file, under a lock. So tabs and servers never undo each
other's work, a crash leaves the old file or the new, and lines from elsewhere stay as they are.
"""

import json
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from filelock import FileLock

from whenabouts.core.errors import InputError, StorageError
from whenabouts.core.files import short_hash, write_atomically, writing_to
from whenabouts.core.limits import check_text
from whenabouts.core.types import Span
from whenabouts.datasets.dataset import spans_of
from whenabouts.datasets.labels import FORMAT_VERSION, Label, relative_name
from whenabouts.datasets.reading import parse_own_json, read_text
from whenabouts.outputs import Output, check_outputs

_LABELLED_BY = "a person, on the Whenabouts page"
_SAME_OCCURRENCE = 0.5  # IoU: accepting such a span corrects the saved one


class ConflictError(InputError):
    pass


@dataclass(frozen=True, slots=True)
class SavedLabel:
    text: str  # its line in the file
    id: str | None
    video: Path
    query: str
    spans: tuple[Span, ...]  # with none, the event is absent
    is_step: bool  # a paragraph's or an article's rows are not the page's to change


Spans = tuple[Span, ...] | None  # None where there is no label


class LabelStore:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise InputError(f"the page saves JSON Lines, so the name of {path} must end in .jsonl")
        self.path = path.resolve()
        self._parsed: dict[str, SavedLabel] = {}  # by line, so that a change parses only what is new
        self._video_named = cache(lambda name: (self.path.parent / name).resolve())
        check_outputs([Output(self.path)], inputs=[], overwrite=True)  # it is added to, and `read` tells its kind
        self.read()  # a file that cannot be read is told now, and is never written over

    def read(self) -> list[SavedLabel]:
        return [line for line in self._lines() if not line.is_step]

    def accept(self, video: Path, query: str, span: Span, context: Span | None, replaces: Span | None) -> None:
        def change(spans: Spans) -> Spans:
            others = (one for one in spans or () if one not in (replaces, span) and one.iou(span) < _SAME_OCCURRENCE)
            return tuple(sorted([*others, span]))

        self._edit(video, query, change, context, about=replaces or span)

    def mark_absent(self, video: Path, query: str) -> None:
        def change(spans: Spans) -> Spans:
            if spans:
                raise ConflictError("this event has a saved moment in this video; remove that first")
            return ()

        self._edit(video, query, change)

    def remove(self, video: Path, query: str, span: Span | None) -> None:
        """A span, or with None the mark of absence. Removing the last span does not say that the event is absent."""

        def change(spans: Spans) -> Spans:
            if spans:
                return tuple(one for one in spans if one != span) or None
            return spans if span else None

        self._edit(video, query, change, about=span)

    def _edit(
        self,
        video: Path,
        query: str,
        change: Callable[[Spans], Spans],
        context: Span | None = None,
        about: Span | None = None,
    ) -> None:
        """Of several lines for one event, the one that has the span `about` is changed, or else the first."""
        check_text(query, "the query")
        query = " ".join(query.split())
        with writing_to(self.path), FileLock(self.path.with_name(f".{self.path.name}.lock")):
            if self.path.exists() and not self.path.stat().st_mode & stat.S_IWUSR:
                raise StorageError(f"cannot write {self.path}: it is read-only")
            lines = self._lines()
            known = [
                at for at, one in enumerate(lines) if one.query == query and one.video == video and not one.is_step
            ]
            at = min(known, key=lambda at: about not in lines[at].spans, default=len(lines))
            spans, edited = change(lines[at].spans if known else None), []
            if spans is not None:
                row = json.loads(lines[at].text) if known else self._new_row(video, query, lines)
                row = {key.strip().lower(): value for key, value in row.items()}
                if context or "context" in row:  # one context cannot place several moments
                    row["context"] = [context.start, context.end] if context and len(spans) == 1 else None
                text = json.dumps(row | {"spans": [[one.start, one.end] for one in spans]})
                edited = [self._parse(text, "this label cannot be saved")]  # what is written can be read
            lines[at : at + 1] = edited
            write_atomically(self.path, "".join([f"{line.text}\n" for line in lines]).encode())

    def _new_row(self, video: Path, query: str, lines: list[SavedLabel]) -> dict[str, object]:
        name, taken = relative_name(video, self.path), {line.id for line in lines}
        usual = f"page-{short_hash(json.dumps([name, query]))[:12]}"  # taken, if someone has edited that line's words
        ids = (f"{usual}-{number}" if number > 1 else usual for number in count(1))
        return {
            "version": FORMAT_VERSION,
            "id": next(id_ for id_ in ids if id_ not in taken),
            "video": name,
            "query": query,
            "spans": [],
            "labelled_by": _LABELLED_BY,
        }

    def _lines(self) -> list[SavedLabel]:
        texts, parsed = read_text(self.path).split("\n") if self.path.exists() else [], self._parsed
        lines = [
            parsed.get(text) or self._parse(text, f"{self.path}, line {number}")
            for number, text in enumerate(texts, 1)
            if text.strip()
        ]
        self._parsed = {line.text: line for line in lines}
        return lines

    def _parse(self, text: str, place: str) -> SavedLabel:
        label = parse_own_json(text, Label, place)
        try:
            video = self._video_named(label.video)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f'{place}: "video" cannot be a file\'s name') from error
        is_step = bool(label.group) or label.task in ("paragraph", "article")
        return SavedLabel(text, label.id, video, " ".join(label.query.split()), spans_of(label.spans), is_step)
