"""A run's answers so far, an entry for each video."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.journal import Journal
from whenabouts.core.types import Answer
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import parse
from whenabouts.research.evaluation.predictions import PredictionLine, Predictions, to_json


@dataclass
class _Entry:
    video: str
    duration: float
    lines: list[PredictionLine]


class AnswerJournal(Journal[_Entry]):
    def __init__(self, path: Path) -> None:
        super().__init__(path, _Entry)

    def predictions(self) -> Predictions:
        done = Predictions()
        for entry in self.read():
            done.durations[entry.video] = entry.duration
            done.answers |= {str(one.id): one.to_answer() for one in entry.lines}
        return done

    def add_video(self, video: str, duration: float, answered: Sequence[tuple[Row, Answer]]) -> None:
        self.add(_Entry(video, duration, [parse(to_json(*pair), PredictionLine, video) for pair in answered]))
