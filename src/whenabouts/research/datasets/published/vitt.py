"""ViTT (Huang et al. 2020). Each annotator's tags make a paragraph of instants."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Number, read_json_lines, read_split_lists


@dataclass
class _Tag:
    timestamp: Number  # milliseconds
    tag: str


@dataclass
class _Annotator:
    id: str
    annotations: list[_Tag]


def read(path: Path) -> Iterator[Row]:
    splits = read_split_lists(path, "{}_id.txt", ("train", "dev", "test"))
    annotators: Counter[str] = Counter()
    for _, line in read_json_lines(path, _Annotator):
        annotators[line.id] += 1
        for tag in line.annotations:
            instant = Span(tag.timestamp / 1000, tag.timestamp / 1000)
            yield Row(line.id, tag.tag, Target((instant,)), group=str(annotators[line.id]), split=splits.get(line.id))
