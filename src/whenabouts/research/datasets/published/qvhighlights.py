"""QVHighlights (Lei et al. 2021), for moment retrieval."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Target
from whenabouts.research.datasets.dataset import Row, spans_of
from whenabouts.research.datasets.reading import Ends, Positive, read_json_lines


@dataclass
class _Query:
    qid: int | str
    query: str
    vid: str
    duration: Positive
    relevant_windows: list[Ends] | None = None  # the test file has none


def read(path: Path) -> Iterator[Row]:
    for _, one in read_json_lines(path, _Query):
        withheld = one.relevant_windows is None
        target = Target(spans_of(one.relevant_windows or ()), str(one.qid), withheld=withheld)
        yield Row(one.vid, one.query, target, one.duration, quirks=("queries with hidden test labels",) * withheld)
