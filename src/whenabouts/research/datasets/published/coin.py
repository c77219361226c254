"""COIN (Tang et al. 2019)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Ends, Positive, read_json


@dataclass
class _Step:
    segment: Ends
    label: str


@dataclass
class _Video:
    duration: Positive
    subset: str
    annotation: list[_Step]


@dataclass
class _File:
    database: dict[str, _Video]


def read(path: Path) -> Iterator[Row]:
    for name, video in read_json(path, _File).database.items():
        for step in video.annotation:
            yield Row(name, step.label, Target((Span(*step.segment),)), video.duration, split=video.subset)
