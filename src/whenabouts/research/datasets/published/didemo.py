"""DiDeMo (Hendricks et al. 2017) and TEMPO (Hendricks et al. 2018), whose times are runs of 5 s segments."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import read_json

_SEGMENT_SECONDS, _SEGMENTS = 5, 6

_Run = tuple[int, int]  # first and last segment


def _seconds(run: _Run) -> Span:
    return Span(float(_SEGMENT_SECONDS * run[0]), float(_SEGMENT_SECONDS * (run[1] + 1)))


# All 21, even for a video of five segments, as the official evaluators expect. Shortest first.
CANDIDATES = tuple(_seconds((at, at + more)) for more in range(_SEGMENTS) for at in range(_SEGMENTS - more))


@dataclass
class _Query:
    annotation_id: int | str
    video: str
    description: str
    times: Annotated[list[_Run], Field(min_length=1)]
    train_times: list[_Run] | _Run | None = None
    context: _Run | tuple[()] = ()
    reference_description: str | list[str] = ""


def read(path: Path) -> Iterator[Row]:
    return map(_row, read_json(path, list[_Query]))


def read_tempo(path: Path) -> Iterator[Row]:
    for query in read_json(path, list[_Query]):
        row = _row(query)
        word, separator, _ = row.target.id.partition("_")
        reference = query.reference_description
        target = replace(
            row.target,
            context=_seconds(query.context) if query.context else None,
            context_query=(reference if isinstance(reference, str) else " ".join(reference[-1:])) or None,
            category=word if separator else "didemo",  # the official evaluator goes by the id alone
        )
        mistyped = query.context and (not separator or (word == "then" and query.description.startswith("After ")))
        yield replace(row, target=target, quirks=("queries whose id gives the wrong type",) if mistyped else ())


def _row(query: _Query) -> Row:
    agreed = query.train_times or Counter(query.times).most_common(1)[0][0]
    spans = tuple(map(_seconds, dict.fromkeys(agreed) if isinstance(agreed, list) else [agreed]))
    target = Target(spans, str(query.annotation_id), votes=tuple(map(_seconds, query.times)))
    return Row(query.video, query.description, target, candidates=CANDIDATES)
