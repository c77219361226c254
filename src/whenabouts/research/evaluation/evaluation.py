"""Results as Python programs and notebooks get them."""

from dataclasses import dataclass
from typing import Any

from whenabouts.core.pages import page_bytes
from whenabouts.core.types import Answer
from whenabouts.research.evaluation.results import Results
from whenabouts.research.evaluation.table import aligned, columns, notes, table_rows


@dataclass(frozen=True)
class Evaluation:
    results: Results

    @property
    def metrics(self) -> dict[str, float]:
        return dict(self.to_json()["metrics"])

    @property
    def answers(self) -> dict[str, Answer]:
        """By the query's id."""
        made = zip(self.results.rows, self.results.model.answers, strict=True) if self.results.model else ()
        return {row.target.id: answer for row, answer in made if answer}

    def to_json(self) -> dict[str, Any]:
        """What `eval --json` prints."""
        return self.results.to_json()

    def __repr__(self) -> str:
        return "\n".join([aligned(columns(self.results), table_rows(self.results)), *notes(self.results)])

    def _repr_html_(self) -> str:
        parts = {"table": list(table_rows(self.results)), "notes": list(notes(self.results))}
        return page_bytes("notebook_table.html", columns=columns(self.results), **parts).decode()
