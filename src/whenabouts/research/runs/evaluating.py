"""From labels and a grounder, or its saved predictions, to results."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from whenabouts.core import cluster
from whenabouts.core.errors import InputError
from whenabouts.loading import model_files
from whenabouts.outputs import check_outputs
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.evaluation import running
from whenabouts.research.evaluation.baselines import blind_baselines
from whenabouts.research.evaluation.predictions import (
    Predictions,
    prediction_outputs,
    read_predictions,
    write_predictions,
)
from whenabouts.research.evaluation.report import report_output, write_report
from whenabouts.research.evaluation.results import Results, evaluate
from whenabouts.research.evaluation.video_folder import dataset_files
from whenabouts.research.runs.grounder_run import GrounderRun
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scoring:
    """The options of `eval` that do not change what the grounder answers."""

    predictions: Sequence[Path] = ()
    only_predicted: bool = False
    compare: Path | None = None
    training: Dataset | None = None
    context: bool = False
    restart: bool = False
    save: Path | None = None
    report: Path | None = None
    overwrite: bool = False


def run_evaluation(job: GrounderRun, scoring: Scoring, show: Callable[[Results], None] | None = None) -> Results | None:
    """None if the labels hide their times. `show` gets the results before the report is written, which may fail."""
    _check_options(job, scoring)
    save, report = scoring.save, scoring.report
    outputs = [*(prediction_outputs(save) if save else ()), *([report_output(report)] if report else ())]
    check_outputs(outputs, _files_read(job, scoring), scoring.overwrite)
    other = {str(scoring.compare): read_predictions([scoring.compare])} if scoring.compare else {}
    if job.shard:
        job = replace(job, dataset=running.shard(job.dataset, *_parse_shard(job.shard)))
    dataset = job.dataset
    is_scored = not all(row.target.withheld for row in dataset.rows)
    if not is_scored and (scoring.predictions or not save):
        raise InputError(
            f"{dataset.path} has only placeholder or hidden times, so it cannot be scored; --save can predict"
        )
    if scoring.context and not any(row.target.context for row in dataset.rows):
        raise InputError(f"--context needs labels that have a context, and {dataset.path} has none; `tempo` makes some")
    if training := scoring.training and job.with_lengths(scoring.training):
        blind_baselines(dataset, training)  # so that unusable training labels are refused before the long part

    made = _predictions(job, scoring)
    check_outputs(outputs, (), scoring.overwrite)  # a file may have come during a long run
    if save:
        write_predictions(save, dataset.rows, *made.values())
    context_runs = job.predict_contexts() if scoring.context else None
    job.finish()
    if not is_scored:
        log.info("Predictions are in %s. These labels hide their times, so nothing was scored.", save)
        return None

    other = {f"{name} (again)" if name in made else name: one for name, one in other.items()}
    results = evaluate(dataset, made | other, training, scoring.only_predicted or not scoring.predictions, context_runs)
    if show:
        show(results)
    if report:
        write_report(report, results, job.folder.open if job.videos or not dataset.is_published else None)
    return results


def _check_options(job: GrounderRun, scoring: Scoring) -> None:
    indexed = "".join(f" --{option}," for option, choice in job.options.items() if choice)
    if scoring.predictions and (job.model or job.features or job.enrich or indexed or scoring.context):
        raise InputError(
            f"--predictions scores a finished run, so leave out --model, --enrich,{indexed} --context and --features"
        )
    if job.features and not job.encoder and not job.model:
        raise InputError("--features needs --encoder, to name the model that made them")
    for folder in filter(None, [job.videos, job.features, job.flow]):
        if not folder.exists():
            raise InputError(f"{folder} does not exist")
    if job.ray is not None:
        cluster.check_address(job.ray)


def _files_read(job: GrounderRun, scoring: Scoring) -> Iterator[Path | None]:
    Store(job.index)  # from here on, the guard knows its videos
    for labelled in filter(None, [job.dataset, scoring.training]):
        yield from dataset_files(labelled, job.videos, job.features, job.flow)
    for run in filter(None, [scoring.compare, *scoring.predictions]):
        yield from (output.path for output in prediction_outputs(run))
    yield from model_files(*(name for name in (job.model, job.enrich, job.encoder) if isinstance(name, str)))


def _predictions(job: GrounderRun, scoring: Scoring) -> dict[str, Predictions]:
    if given := scoring.predictions:
        return {str(given[0]) if len(given) == 1 else "merged": read_predictions(given)}
    if job.videos or job.features or not job.dataset.is_published:
        return {job.name: job.predict(scoring.save, scoring.restart)}
    if job.model or scoring.save or scoring.compare or scoring.context:
        raise InputError("give --videos, --features or --predictions")
    log.info("Only blind baselines are scored; give --videos, --features or --predictions for more.")
    return {}


def _parse_shard(shard: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d+)/([1-9]\d*)", shard.strip())
    if not parts or int(parts[1]) > int(parts[2]):
        raise InputError(f"--shard takes I/N, such as 1/4, with I at most N; not {shard!r}")
    return int(parts[1]), int(parts[2])
