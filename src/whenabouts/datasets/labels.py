"""Our labels format: JSON Lines with a query and its spans on each line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from whenabouts.core.errors import InputError
from whenabouts.core.types import Line, Span, Target, Task
from whenabouts.datasets.dataset import Row, spans_of
from whenabouts.datasets.reading import Number, Positive, read_json_lines

FORMAT_VERSION = 1


def _in_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"the start, {ends[0]:g}, is after the end, {ends[1]:g}")
    return ends


def _a_pair(ends: Any) -> Any:
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError("write a span as [start, end] in seconds, and spans as [[start, end], ...]")
    return ends


_Seconds = Annotated[Number, Field(ge=0)]
_Ends = Annotated[tuple[_Seconds, _Seconds], BeforeValidator(_a_pair), AfterValidator(_in_order)]
_Text = Annotated[str, Field(min_length=1)]


class Label(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    version: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    id: str | None = None
    video: _Text
    query: _Text
    spans: list[_Ends]
    context: _Ends | None = None
    enriched: str | None = None
    labelled_by: str | None = None
    task: Annotated[Task | None, BeforeValidator(lambda name: str(name).strip().lower() if name else None)] = None
    group: str | None = None
    duration: Positive | None = None
    transcript: list[tuple[_Seconds, _Seconds, str]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _any_letter_case(cls, row: Any) -> Any:
        if not isinstance(row, dict):
            raise ValueError("each line must be one JSON object")
        return {key.strip().lower(): value for key, value in row.items()}


def read(path: Path) -> Iterator[Row]:
    return to_rows(read_json_lines(path, Label))


def to_rows(labels: Iterable[tuple[str, Label]]) -> Iterator[Row]:
    """Each label comes with its place in the file."""
    places: dict[str, str] = {}
    for place, label in labels:
        if label.id and places.setdefault(label.id, place) != place:
            raise InputError(f"{place}: the id {label.id!r} is already on {places[label.id].rpartition(', ')[2]}")
        target = Target(
            spans_of(label.spans),
            label.id or "",
            context=Span(*label.context) if label.context else None,
            enriched=label.enriched or None,
            labelled_by=label.labelled_by or None,
        )
        task = label.task or (Task.ARTICLE if label.group else Task.QUERY)
        transcript = tuple(Line(Span(start, end), text) for start, end, text in label.transcript or ())
        yield Row(label.video, label.query, target, label.duration, task, label.group or "", transcript=transcript)
