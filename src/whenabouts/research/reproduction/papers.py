"""What `edvtg.yaml` and `mllc.yaml` say: each table's rows, the runs and test sets behind them, and the figures."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal, NamedTuple

import yaml
from pydantic import Field

from whenabouts.core.errors import InputError
from whenabouts.research.labelling import Kind
from whenabouts.research.models.settings import Settings
from whenabouts.research.reproduction import PAPERS
from whenabouts.research.training.recipe import Source


class Cost(Settings):
    """Of training the recipe's own model, roughly."""

    gigaflops: float  # of a sample, without the frame encoder
    frame_gigaflops: float = 0
    frame_megabytes: float = 0  # of cached features
    frozen_billions: float = 0  # of parameters
    other_gigabytes: float


class Run(Settings):
    recipe: str
    settings: list[str] = Field(default=[])  # as overrides
    after: str | None = None  # the run whose checkpoint it starts from
    samples: int  # in an epoch
    videos: int = 0  # if their frames are cached
    cost: Cost


class Test(Settings):
    title: str
    source: Source
    prior: Path | None = None  # training labels, for the frequency prior
    encoder: str | None = None  # of its features, for a row with no run


class Made(Settings):
    """A file that a recipe reads and nobody publishes."""

    kind: Kind | Literal["feature_split_train", "feature_split_test"] = Kind.ENRICH
    source: Source | None = None  # by default, the labels that it enriches


class Row(NamedTuple):
    title: str
    run: str | None  # None is the default grounder
    test: str
    figures: list[float] | None  # the paper's


class Table(Settings):
    title: str
    metrics: list[str]
    section: str = "metrics"
    note: str = ""
    rows: list[Row]


class Paper(Settings):
    shared: dict[str, object] = Field(default={})  # YAML anchors
    runs: dict[str, Run]
    tests: dict[str, Test]
    made: dict[Path, Made] = Field(default={})
    tables: dict[str, Table]

    def table(self, name: str, only: Sequence[str] = ()) -> Table:
        """With only the rows whose run has one of those texts in its name."""
        if not (table := self.tables.get(name.lower().removeprefix("table").strip(" -"))):
            raise InputError(f"there is no table {name!r}; choose from {', '.join(self.tables)}")
        runs = list(dict.fromkeys(row.run or "default" for row in table.rows))
        if unknown := [text for text in only if not any(text in run for run in runs)]:
            raise InputError(f"no run of table {name} has {unknown[0]!r} in its name; they are {', '.join(runs)}")
        rows = [row for row in table.rows if not only or any(text in (row.run or "default") for text in only)]
        return table.model_copy(update={"rows": rows})


@cache
def read_paper(name: str) -> Paper:
    if (key := name.lower().replace("-", "")) not in PAPERS:
        raise InputError(f"there is no paper {name!r}; choose from {', '.join(PAPERS)}")
    return Paper.model_validate(yaml.safe_load(files(__package__).joinpath(f"{key}.yaml").read_text("utf-8")))


def aims() -> dict[str, str]:
    """For each recipe that is a row of a paper as it stands, the first such row's figure."""
    found: dict[str, str] = {}
    for paper in map(read_paper, PAPERS):
        for name, table in paper.tables.items():
            for row in table.rows:
                if row.run and row.figures and not (run := paper.runs[row.run]).settings:
                    figure = f"{table.metrics[-1]} {row.figures[-1]:g} on {paper.tests[row.test].title}"
                    found.setdefault(run.recipe, f"the paper's {figure} (table {name.upper()})")
    return found
