"""Our labels format: JSON Lines with a query and its spans on each line."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from whenabouts.core.errors import InputError
from whenabouts.core.files import write_json_lines
from whenabouts.core.limits import valid_text
from whenabouts.core.types import Line, Span, Target, Task
from whenabouts.research.datasets.dataset import Content, Dataset, Row, spans_of
from whenabouts.research.datasets.reading import Number, Positive, parse, read_own_json_lines

FORMAT_VERSION = 1
WITH_WRONG_VERSION = 2  # of a line that marks a moment as wrong, which an earlier release would not understand

_EXACT = "./"  # a video's name that begins so keeps its outer spaces
# Unicode's. Python's own set has control characters too, and a query of those has always been read.
_WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def _in_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"the start, {ends[0]:g}, is after the end, {ends[1]:g}")
    return ends


def _a_pair(ends: Any) -> Any:
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError("write a span as [start, end] in seconds, and spans as [[start, end], ...]")
    return ends


def _filled(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


def _trimmed(key: str, value: Any) -> Any:
    is_exact = key == "video" and str(value).startswith(_EXACT)
    return value.strip(_WHITE_SPACE) if isinstance(value, str) and not is_exact else value


def _lowered(name: Any) -> str | None:
    return str(name).strip().lower() if name else None


_Seconds = Annotated[Number, Field(ge=0)]
_Ends = Annotated[tuple[_Seconds, _Seconds], BeforeValidator(_a_pair), AfterValidator(_in_order)]
_Relation = Literal["before", "after", "then", "while"]
_Words = Annotated[str, AfterValidator(valid_text)]


class Label(BaseModel):
    # pydantic's own trimming and lengths would refuse a file name that is not Unicode.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: Annotated[int, Field(le=WITH_WRONG_VERSION)] = FORMAT_VERSION
    id: str | None = None
    video: Annotated[str, AfterValidator(_filled)]
    video_fingerprint: str | None = None
    video_bytes: int | None = None
    query: Annotated[_Words, AfterValidator(_filled)]
    spans: list[_Ends]
    wrong: _Ends | None = None  # a moment that is not the event. Its line says nothing else, and needs no `spans`.
    box: tuple[Number, Number, Number, Number] | None = None  # of the object that is wrong
    context: _Ends | None = None
    context_query: _Words | None = None
    relation: Annotated[_Relation | None, BeforeValidator(_lowered)] = None
    enriched: _Words | None = None
    labelled_by: str | None = None
    task: Annotated[Task | None, BeforeValidator(_lowered)] = None
    group: str | None = None
    duration: Positive | None = None
    transcript: list[tuple[_Seconds, _Seconds, _Words]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _any_letter_case(cls, row: Any) -> Any:
        if not isinstance(row, dict):
            raise ValueError("each line must be one JSON object")
        row = {(name := key.strip().lower()): _trimmed(name, value) for key, value in row.items()}
        if row.get("wrong") is not None and row.setdefault("spans", []):
            raise ValueError('a line has "spans" or "wrong", and not both')
        return row


def read(path: Path) -> Iterator[Row]:
    return to_rows(read_own_json_lines(path, Label))


def to_rows(labels: Iterable[tuple[str, Label]]) -> Iterator[Row]:
    """Each label comes with its place in the file."""
    places: dict[str, str] = {}
    for place, label in (one for one in labels if not one[1].wrong):
        if label.id and places.setdefault(label.id, place) != place:
            raise InputError(f"{place}: the id {label.id!r} is already on {places[label.id].rpartition(', ')[2]}")
        target = Target(
            spans_of(label.spans),
            label.id or "",
            context=Span(*label.context) if label.context else None,
            context_query=label.context_query or None,
            enriched=label.enriched or None,
            category=label.relation or "",
            labelled_by=label.labelled_by or None,
        )
        task = label.task or (Task.ARTICLE if label.group else Task.QUERY)
        transcript = tuple(Line(Span(*ends), text.strip()) for *ends, text in label.transcript or ())
        fingerprint, size, group = label.video_fingerprint, label.video_bytes, label.group or ""
        content = Content(fingerprint, size) if fingerprint and size else None
        yield Row(label.video, label.query, target, label.duration, task, group, transcript=transcript, content=content)


def write(path: Path, dataset: Dataset, locate: Callable[[str], Path | None]) -> None:
    """`locate` gives a video's file, which is then named from the new file's folder. Other names stay as they are."""
    names = {video: relative_name(file, path) if (file := locate(video)) else video for video in dataset.videos}
    # Grouped, since a published paragraph is put in time order only when it is read as one.
    rows = (row for group in dataset.groups() for row in group if row.query.strip() and not row.target.withheld)
    lines = [to_json(row) | {"video": names[row.video]} for row in rows]
    for line in lines:  # so that no file is written which cannot be read
        parse(line, Label, f"{path} was not written, for the label {line['id']!r}")
    write_json_lines(path, lines)


def relative_name(video: Path, labels: Path) -> str:
    try:
        name = Path(os.path.relpath(video.resolve(), labels.parent.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return str(video.resolve())
    return name if name == name.strip() else _EXACT + name


def to_json(row: Row) -> dict[str, Any]:
    def ends(span: Span) -> list[float]:
        return sorted([max(span.start, 0), max(span.end, 0)])  # some published spans are reversed, or begin below 0

    target = row.target
    optional = {
        "context": target.context and ends(target.context),
        "context_query": target.context_query,
        "relation": target.category in get_args(_Relation) and target.category,
        "enriched": target.enriched,
        "labelled_by": target.labelled_by,
        "task": (row.task is not Task.QUERY or row.group) and row.task,
        "group": row.group,
        "duration": row.duration,
        "video_fingerprint": row.content and row.content.fingerprint,
        "video_bytes": row.content and row.content.size,
        "transcript": [[*ends(line.span), line.text] for line in row.transcript],
    }
    required = {"id": target.id, "video": row.video, "query": row.query, "spans": list(map(ends, target.spans))}
    return {"version": FORMAT_VERSION} | required | {name: value for name, value in optional.items() if value}
