"""ActivityNet Captions (Krishna et al. 2017)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Ends, Positive, read_json, side_by_side


@dataclass
class _Video:
    duration: Positive
    sentences: list[str]
    timestamps: list[Ends]


def read(path: Path) -> Iterator[Row]:
    for name, video in read_json(path, dict[str, _Video]).items():
        for sentence, ends in side_by_side(f"{path}: {name}", video.sentences, video.timestamps):
            yield Row(name, sentence, Target((Span(*ends),)), video.duration)
