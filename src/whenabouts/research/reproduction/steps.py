"""Carries out a plan. What is finished is kept, and what was interrupted goes on."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

from whenabouts import loading
from whenabouts.core.errors import InputError
from whenabouts.core.progress import Counting, uncounted
from whenabouts.core.team import Team
from whenabouts.research.datasets import labels as labels_file
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.predictions import Predictions, read_predictions, write_predictions
from whenabouts.research.labelling import Kind
from whenabouts.research.reproduction.comparison import Comparison, compare
from whenabouts.research.reproduction.feature_split import feature_split
from whenabouts.research.reproduction.papers import Made, Row
from whenabouts.research.reproduction.plan import Plan
from whenabouts.research.runs.grounder_run import GrounderRun
from whenabouts.research.runs.labelling_run import LabellingRun
from whenabouts.research.runs.labelling_settings import Labelling
from whenabouts.research.training.processes import teamed
from whenabouts.research.training.recipe import Recipe, Source
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.research.training.run_folder import RECIPE, is_finished
from whenabouts.research.training.runner import train

log = logging.getLogger(__name__)


def carry_out(plan: Plan, labelling: Labelling, index: Path | None, progress: Counting) -> Comparison | None:
    """None in all processes but the main one."""
    if missing := plan.missing():
        raise InputError("; ".join(f"{one.path} is missing: {one.offered_at}".rstrip(": ") for one in missing))
    for name, recipe in plan.runs.items():
        _check_same(plan.checkpoint(name), recipe)
    for test in plan.tests.values():  # so that a damaged file is not found after days of training
        if test.source.labels.exists():
            _read(test.source)
    with teamed(all(recipe.training.use_gpu for recipe in plan.runs.values())) as team:
        team.wait()  # all have planned before any file is made
        steps = _Steps(plan, team, index, progress if team.is_main else uncounted)
        for path, made in plan.labels.items():
            steps.make_labels(path, made, labelling)
        for name, recipe in plan.runs.items():
            steps.train(name, recipe)
        predictions = [steps.predict(row) for row in plan.table.rows]
    if not team.is_main:
        return None
    tests = {
        name: (_read(test.source), read_dataset(test.prior, test.source.format) if test.prior else None)
        for name, test in plan.tests.items()
    }
    return compare(plan, tests, predictions)


@dataclass(frozen=True)
class _Steps:
    plan: Plan
    team: Team
    index: Path | None
    progress: Counting

    def make_labels(self, path: Path, made: Made, labelling: Labelling) -> None:
        assert made.source
        log.info("Making %s", path)
        dataset = _read(made.source, training=True)
        if isinstance(made.kind, Kind):
            run = LabellingRun(dataset, made.source.videos, made.kind, labelling, self.progress, team=self.team)
            tally = run.write(path).tally
            log.info("Kept %d of %d.", tally.kept, tally.tried)
        elif self.team.is_main:
            labels_file.write(path, feature_split(dataset, made.kind == "feature_split_test"), lambda video: None)
        self.team.wait()

    def train(self, name: str, recipe: Recipe) -> None:
        if not all(self.team.gather(is_finished(folder := self.plan.checkpoint(name)))):
            log.info("Training %s, in %s", name, folder)
            train(recipe, folder, False, self.index, self.progress)
            self.team.wait()

    def predict(self, row: Row) -> Predictions:
        test, model = self.plan.tests[row.test], row.run and str(self.plan.checkpoint(row.run))
        saved, dataset = (
            self.plan.out / "predictions" / f"{row.run or 'default'}-on-{row.test}.jsonl",
            _read(test.source),
        )
        if all(self.team.gather(_is_current(saved, model, dataset))):
            return read_predictions([saved])
        log.info("Asking %s about %s", row.run or "the default grounder", test.title)
        source, own = test.source, dataset.of_videos(self.team.share(dataset.videos))
        job = GrounderRun(own, model, videos=source.videos, features=source.features, flow=source.flow, fps=source.fps)
        job = replace(job, index=self.index, encoder=None if model else test.encoder, progress=self.progress)
        whole = Predictions.merged(self.team.gather(job.predict(saved, False) if own.rows else Predictions()))
        if self.team.is_main:
            write_predictions(saved, dataset.rows, whole)
        self.team.wait()
        job.finish()
        return whole


def _read(source: Source, training: bool = False) -> Dataset:
    return read_dataset(source.labels, source.format, source.task, source.split, training)


def _check_same(folder: Path, recipe: Recipe) -> None:
    if (folder / RECIPE).exists() and read_recipe(str(folder / RECIPE)).identity != recipe.identity:
        raise InputError(f"{folder} was trained with other settings or data; give those again, or name another --out")


def _is_current(saved: Path, model: str | None, dataset: Dataset) -> bool:
    """Not if videos were missing then, since they may have come."""
    if not saved.exists():
        return False
    made = read_predictions([saved])
    return made.settings.get("model_hash") == loading.model_hash(model) and set(dataset.videos) <= made.durations.keys()
