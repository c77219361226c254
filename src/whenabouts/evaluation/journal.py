"""Keeps a run's answers as they come, a line for each video, so that an interrupted run can go on."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.files import writing_to
from whenabouts.core.types import Answer
from whenabouts.datasets.dataset import Row
from whenabouts.datasets.reading import parse, read_lines
from whenabouts.evaluation.predictions import PredictionLine, Predictions, to_json


@dataclass
class _Entry:
    video: str
    duration: float
    lines: list[PredictionLine]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> Predictions:
        done = Predictions()
        for place, line in read_lines(self.path) if self.path.exists() else ():
            with suppress(InputError):  # a line that was cut off is done again
                entry = parse(line, _Entry, place, is_json=True)
                done.durations[entry.video] = entry.duration
                done.answers |= {str(one.id): one.to_answer() for one in entry.lines}
        return done

    def add(self, video: str, duration: float, answered: Sequence[tuple[Row, Answer]]) -> None:
        entry = {"video": video, "duration": duration, "lines": [to_json(*pair) for pair in answered]}
        with writing_to(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(entry))  # the break comes first, to close a line that was cut off

    def discard(self) -> None:
        with writing_to(self.path):
            self.path.unlink(missing_ok=True)
