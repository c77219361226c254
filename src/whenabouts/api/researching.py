"""Data sets, training and evaluation. What they need is imported only when they are called, as it is slow to load."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whenabouts.api.videos import as_paths
from whenabouts.core.errors import InputError
from whenabouts.core.extras import require_extra
from whenabouts.core.progress import Counting, uncounted
from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Task
from whenabouts.loading import StrPath
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.labelling import DEFAULT_VERIFIER
from whenabouts.research.models.vlm import DEFAULT_CONCURRENCY, DEFAULT_VLM
from whenabouts.research.runs.labelling_settings import Labelling
from whenabouts.sources.registry import check_options, registered

if TYPE_CHECKING:
    from whenabouts.research.evaluation.evaluation import Evaluation
    from whenabouts.research.reproduction.comparison import Comparison
    from whenabouts.research.training.outcome import Outcome

OnProgress = Callable[[str, int, int], None]  # the work's title, how much is done, and of how much


def load_dataset(
    labels: StrPath,
    *,
    format: str | None = None,
    task: str | None = None,
    split: str | None = None,
    training: bool = False,
) -> Dataset:
    """Of a file with several splits, the default is the held-out one, or with `training` the training one."""
    from whenabouts.research.datasets.formats import read_dataset

    if task is not None and task not in list(Task):
        raise InputError(f"unknown task {task!r}; choose from {', '.join(Task)}")
    return read_dataset(Path(labels).expanduser(), format, None if task is None else Task(task), split, training)


def evaluate(
    labels: StrPath | Dataset,
    *,
    format: str | None = None,
    task: str | None = None,
    split: str | None = None,
    videos: StrPath | None = None,
    features: StrPath | None = None,
    flow: StrPath | None = None,
    fps: float | None = None,
    predictions: StrPath | Iterable[StrPath] = (),
    only_predicted: bool = False,
    compare: StrPath | None = None,
    train_labels: StrPath | Dataset | None = None,
    model: StrPath | Grounder | None = None,
    enrich: bool | StrPath = False,
    context: bool = False,
    shard: str | None = None,
    ray: str | None = None,
    restart: bool = False,
    save: StrPath | None = None,
    report: StrPath | None = None,
    overwrite: bool = False,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: OnProgress | None = None,
    **options: Any,
) -> "Evaluation | None":
    """As `whenabouts eval`. None if the labels hide their times, so that predictions can only be saved."""
    from whenabouts.research.evaluation.evaluation import Evaluation
    from whenabouts.research.runs.evaluating import Scoring, run_evaluation
    from whenabouts.research.runs.grounder_run import GrounderRun

    check_options(options)
    if fps is not None and not fps > 0:
        raise InputError(f"fps must be above 0, not {fps}")
    if isinstance(labels, Dataset) and (format or task or split):
        raise InputError("give format, task and split to load_dataset, as these labels are already read")
    dataset = labels if isinstance(labels, Dataset) else load_dataset(labels, format=format, task=task, split=split)
    if not isinstance(train_labels, Dataset | None):
        train_labels = load_dataset(
            train_labels, format=dataset.format if dataset.is_published else None, training=True
        )
    job = GrounderRun(
        dataset,
        os.fspath(model) if isinstance(model, os.PathLike) else model,
        enrich if isinstance(enrich, bool) else os.fspath(enrich),
        {kind.option: options.get(kind.option) or False for kind in registered()},
        *(_path(videos), _path(features), _path(flow), fps, _path(index_dir)),
        *(os.fspath(encoder) if encoder else None, runtime, shard, ray, _counting(on_progress)),
    )
    given, outputs = as_paths(predictions) if predictions else [], (_path(save), _path(report), overwrite)
    scoring = Scoring(given, only_predicted, _path(compare), train_labels, context, restart, *outputs)
    return Evaluation(results) if (results := run_evaluation(job, scoring)) else None


def train(
    recipe: StrPath,
    *overrides: str,
    out: StrPath,
    restart: bool = False,
    index_dir: StrPath | None = None,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> "Outcome | None":
    """As `whenabouts train`. `settings` are the recipe's keys, such as labels="my.jsonl", training={"steps": 30}.

    Under a launcher, all processes but the main one get None.
    """
    require_extra("train", "training")
    from whenabouts.research.datasets.reading import noting_files
    from whenabouts.research.training import runner
    from whenabouts.research.training.recipe_files import read_recipe

    if isinstance(dataset := settings.get("labels"), Dataset):
        settings |= _as_source(dataset)
    with noting_files() as recipe_files:
        whole = read_recipe(os.fspath(recipe), overrides, settings)
    return runner.train(whole, Path(out).expanduser(), restart, _path(index_dir), _counting(on_progress), recipe_files)


def reproduce(
    paper: str,
    table: str | int,
    *overrides: str,
    data: StrPath = "data",
    out: StrPath | None = None,
    only: str | Sequence[str] = (),
    captioner: str = DEFAULT_VLM,
    writer: str | None = None,
    verifier: str = DEFAULT_VERIFIER,
    concurrency: int = DEFAULT_CONCURRENCY,
    index_dir: StrPath | None = None,
    on_progress: OnProgress | None = None,
) -> "Comparison | None":
    """As `whenabouts reproduce`. Under a launcher, all processes but the main one get None."""
    require_extra("train", "training")
    from whenabouts.research.reproduction.plan import plan_table
    from whenabouts.research.reproduction.steps import carry_out

    runs = [only] if isinstance(only, str) else only
    plan = plan_table(paper, str(table), runs, Path(data).expanduser(), _path(out), overrides)
    labelling = Labelling(captioner, writer, verifier, concurrency=concurrency)
    return carry_out(plan, labelling, _path(index_dir), _counting(on_progress))


def _as_source(dataset: Dataset) -> dict[str, Any]:
    """A recipe names a file, so that the run can be resumed and repeated."""
    tasks = {row.task for row in dataset.rows}
    named = {"format": dataset.format, "task": tasks.pop() if len(tasks) == 1 else None}
    named["split"] = dataset.split or "all"
    if (
        load_dataset(dataset.path, format=named["format"], task=named["task"], split=named["split"]).rows
        != dataset.rows
    ):
        raise InputError(f"these labels are not as they are in {dataset.path}; save them to a file, and train on that")
    return {"labels": dataset.path.absolute(), **named}


def _path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _counting(on_progress: OnProgress | None) -> Counting:
    if on_progress is None:
        return uncounted

    @contextmanager
    def counting(title: str, unit: str) -> Iterator[Callable[[int, int], None]]:
        yield partial(on_progress, title)

    return counting
