"""Our figures beside the paper's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from whenabouts.core.pages import page_bytes
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.research.evaluation.results import Results, System, evaluate
from whenabouts.research.evaluation.table import TableRow, aligned
from whenabouts.research.reproduction.papers import Table
from whenabouts.research.reproduction.plan import Plan


@dataclass(frozen=True)
class Compared:
    title: str
    test: str
    ours: dict[str, float]
    paper: dict[str, float] | None = None
    gain: float | None = None  # in the last metric, on the first row of its test set
    gain_interval: tuple[float, float] | None = None
    enriched: float | None = None  # the percentage of its queries
    queries: int = 0
    skipped_queries: int = 0


@dataclass(frozen=True)
class Comparison:
    title: str
    metrics: list[str]
    rows: list[Compared]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def columns(self) -> list[str]:
        return [*self.metrics, "gain on the first row", "enriched", *(f"paper's {name}" for name in self.metrics)]

    def table_rows(self) -> Iterator[TableRow]:
        for test, rows in groupby(self.rows, lambda row: row.test):
            yield TableRow(f"On {test}", [""] * len(self.columns), "system")
            for row in rows:
                ours, theirs = (
                    [f"{one[name]:.1f}" if one else "" for name in self.metrics] for one in (row.ours, row.paper)
                )
                gain = "" if row.gain is None else f"{row.gain:+.1f}"
                gain += " ({:+.1f}..{:+.1f})".format(*row.gain_interval) if row.gain_interval else ""
                enriched = "" if row.enriched is None else f"{row.enriched:.0f}%"
                yield TableRow(row.title, [*ours, gain, enriched, *theirs], "section")

    def __repr__(self) -> str:
        return "\n".join([self.title, aligned(self.columns, self.table_rows()), *self.notes])

    def _repr_html_(self) -> str:
        table = list(self.table_rows())
        return page_bytes("notebook_table.html", columns=self.columns, table=table, notes=self.notes).decode()


def compare(
    plan: Plan, tests: Mapping[str, tuple[Dataset, Dataset | None]], predictions: Sequence[Predictions]
) -> Comparison:
    """`tests` has each set, and the training labels of its frequency prior. `predictions` are the rows'."""
    table, rows = plan.table, []
    for name, group in groupby(zip(table.rows, predictions, strict=True), lambda pair: pair[0].test):
        (dataset, training), title, first = tests[name], plan.tests[name].title, None
        for row, made in group:
            results = evaluate(dataset, {"ours": made} | ({"first": first} if first else {}), training, True)
            paper = dict(zip(table.metrics, row.figures, strict=True)) if row.figures else None
            rows.append(_compared(row.title, title, results, paper, table))
            first = first or made
        blind = [Compared(f"Blind: {one.name}", title, _values(one, table)) for one in results.baselines]
        rows += sorted(blind, key=lambda one: one.ours[table.metrics[-1]])[-1:]
    notes = [f"A gain is in {table.metrics[-1]}, with its paired 95% interval.", *filter(None, [table.note])]
    skipped = {row.test: row.skipped_queries for row in rows if row.skipped_queries}
    notes += (
        f"{test}: {count:,} queries are left out, as their videos are missing." for test, count in skipped.items()
    )
    return Comparison(table.title, table.metrics, rows, notes)


def _compared(title: str, test: str, results: Results, paper: dict[str, float] | None, table: Table) -> Compared:
    assert results.model
    gain = results.gain and results.gain.figures[(table.section,)][table.metrics[-1]]
    firsts = [answer.moments[0] for answer in results.model.answers if answer and answer.moments]
    enriched = 100 * sum(bool(one.enriched) for one in firsts) / len(results.rows)
    return Compared(
        title,
        test,
        _values(results.model, table),
        paper,
        gain=gain.value if gain else None,
        gain_interval=gain.interval if gain else None,
        enriched=enriched or None,
        queries=results.counts["queries"],
        skipped_queries=results.counts["skipped_queries"],
    )


def _values(system: System, table: Table) -> dict[str, float]:
    return {name: system.figures[(table.section,)][name].value for name in table.metrics}
