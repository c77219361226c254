"""TACoS (Regneri et al. 2013), in the JSON form that grounding papers use."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Ends, Positive, read_json, side_by_side


@dataclass
class _Video:
    fps: Positive
    num_frames: Positive
    sentences: list[str]
    timestamps: list[Ends]  # in frames


def read(path: Path) -> Iterator[Row]:
    for name, video in read_json(path, dict[str, _Video]).items():
        paragraph, previous = 0, 0.0
        for sentence, (first, last) in side_by_side(f"{path}: {name}", video.sentences, video.timestamps):
            paragraph += first < previous  # nothing else marks where one annotator's paragraph ends
            previous = first
            target = Target((Span(first / video.fps, last / video.fps),))
            yield Row(name, sentence, target, video.num_frames / video.fps, group=str(paragraph))
