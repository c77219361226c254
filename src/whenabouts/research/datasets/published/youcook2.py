"""YouCook2 (Zhou et al. 2018)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Ends, Positive, read_json


@dataclass
class _Step:
    segment: Ends
    sentence: str


@dataclass
class _Video:
    duration: Positive
    subset: str
    annotations: list[_Step]


@dataclass
class _File:
    database: dict[str, _Video]


def read(path: Path) -> Iterator[Row]:
    for name, video in read_json(path, _File).database.items():
        for step in video.annotations:
            yield Row(name, step.sentence, Target((Span(*step.segment),)), video.duration, split=video.subset)
