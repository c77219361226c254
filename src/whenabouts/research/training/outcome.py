"""What a run of training came to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whenabouts.research.evaluation.evaluation import Evaluation


@dataclass(frozen=True)
class Outcome:
    """It can be given wherever a model's folder can."""

    path: Path
    steps: int
    kept_step: int
    held_out: dict[str, Evaluation]  # by data set

    def __fspath__(self) -> str:
        return str(self.path)

    def to_json(self) -> dict[str, Any]:
        held_out = {name: one.to_json() for name, one in self.held_out.items()}
        return {"steps": self.steps, "kept_step": self.kept_step, "held_out": held_out}
