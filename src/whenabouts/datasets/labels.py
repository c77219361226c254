"""Reads our labels format: JSON Lines with a query and its spans on each line."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from whenabouts.core.errors import InputError
from whenabouts.core.types import Request, Sample, Span, Target

FORMAT_VERSION = 1


def _in_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"the start, {ends[0]:g}, is after the end, {ends[1]:g}")
    return ends


_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Ends = Annotated[tuple[_Seconds, _Seconds], AfterValidator(_in_order)]
_Text = Annotated[str, Field(min_length=1)]


class _Row(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    version: Annotated[int, Field(le=FORMAT_VERSION)] = FORMAT_VERSION
    id: _Text | None = None
    video: _Text
    query: _Text
    spans: list[_Ends]
    context: _Ends | None = None
    enriched: str | None = None
    labelled_by: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _any_letter_case(cls, row: Any) -> Any:
        return {key.strip().lower(): value for key, value in row.items()} if isinstance(row, dict) else row


def read_labels(path: Path) -> list[Sample]:
    """One sample for each row, in the file's order. A row with no id gets `<video>#<n>`."""
    samples = []
    line_of_id: dict[str, int] = {}
    asked: defaultdict[str, int] = defaultdict(int)
    for number, line in enumerate(_read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        row = _parse(line, f"{path}, line {number}")
        row_id = row.id or f"{row.video}#{asked[row.video]}"
        asked[row.video] += 1
        if line_of_id.setdefault(row_id, number) != number:
            raise InputError(f"{path}, line {number}: the id {row_id!r} is already on line {line_of_id[row_id]}")
        context = Span(*row.context) if row.context else None
        target = Target(row_id, tuple(Span(*ends) for ends in row.spans), context, row.enriched, row.labelled_by)
        samples.append(Sample(row.video, Request((row.query,)), (target,)))
    if not samples:
        raise InputError(f"{path} has no labels")
    return samples


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def _parse(line: str, place: str) -> _Row:
    try:
        return _Row.model_validate(json.loads(line))
    except json.JSONDecodeError as error:
        raise InputError(f"{place}: not JSON ({error.msg}); each line must be one whole JSON object") from error
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise InputError(f"{place}: each line must be one JSON object") from error
        field, message = problem["loc"][0], problem["msg"].removeprefix("Value error, ")
        hint = " (write spans as [[start, end], ...] in seconds)" if field == "spans" else ""
        raise InputError(f'{place}: "{field}": {message}{hint}') from error
