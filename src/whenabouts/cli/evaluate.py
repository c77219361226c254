import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from whenabouts.cli import inputs, options, terminal
from whenabouts.cli.columns import print_results
from whenabouts.cli.help_page import LABELS, OUTPUT
from whenabouts.core import cluster
from whenabouts.core.errors import InputError
from whenabouts.outputs import check_outputs
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store


def _path(help: str, metavar: str = "FILE", **checks: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, **checks)


def run(
    labels: options.LabelsArgument,
    format: options.FormatOption = None,
    task: options.TaskOption = None,
    split: options.SplitOption = None,
    videos: options.VideosOption = None,
    features: Annotated[
        Path | None, _path("Use .npy, .npz or HDF5 vectors for the videos.", "DIR", exists=True)
    ] = None,
    flow: Annotated[Path | None, _path("Flow features, for a model with two streams.", "DIR", exists=True)] = None,
    fps: Annotated[
        float | None, typer.Option(metavar="N", min=0.001, help="Rows a second, in features with no times.")
    ] = None,
    predictions: Annotated[list[Path] | None, _path("Score this file. Repeat it to merge shards.")] = None,
    only_predicted: Annotated[
        bool, typer.Option("--only-predicted", help="Leave out queries with no prediction.")
    ] = False,
    compare: Annotated[Path | None, _path("Compare with these predictions, video by video.")] = None,
    train_labels: Annotated[
        Path | None, _path("Add the frequency prior of these labels as a baseline.", rich_help_panel=LABELS)
    ] = None,
    model: options.ModelOption = None,
    enrich: options.EnrichOption = False,
    enricher: options.EnricherOption = None,
    *,
    asked: Options,
    context: Annotated[
        bool, typer.Option("--context", help="Also ground with the true context given, and each context alone.")
    ] = False,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Run only this share of the videos.")] = None,
    ray: options.RayOption = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do not resume an interrupted run.")] = False,
    save: Annotated[Path | None, _path("Write the predictions here.", dir_okay=False, rich_help_panel=OUTPUT)] = None,
    report: Annotated[Path | None, _path("Write an HTML page here.", dir_okay=False, rich_help_panel=OUTPUT)] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Score a grounder or its predictions, beside blind baselines."""
    # Imported here, since pydantic would slow every other command's start.
    from whenabouts.cli.eval_run import GrounderRun
    from whenabouts.research.datasets.formats import read_dataset
    from whenabouts.research.evaluation import running
    from whenabouts.research.evaluation.baselines import blind_baselines
    from whenabouts.research.evaluation.predictions import prediction_outputs, read_predictions, write_predictions
    from whenabouts.research.evaluation.report import report_output, write_report
    from whenabouts.research.evaluation.results import evaluate

    indexed = "".join(f" --{option}," for option, choice in asked.items() if choice)
    if predictions and (model or features or enrich or enricher or indexed or context):
        raise InputError(
            f"--predictions scores a finished run, so leave out --model, --enrich,{indexed} --context and --features"
        )
    if features and not encoder and not model:
        raise InputError("--features needs --encoder, to name the model that made them")
    if ray is not None:
        cluster.check_address(ray)

    dataset = read_dataset(labels, format, task, split)
    training = read_dataset(train_labels, format, task, training=True) if train_labels else None
    whole = dataset

    def files_read() -> Iterator[Path | None]:
        Store(index)  # from here on, the guard knows its videos
        for labelled in filter(None, [whole, training]):
            yield from inputs.dataset_files(labelled, videos, features, flow)
        for run in filter(None, [compare, *(predictions or ())]):
            yield from (output.path for output in prediction_outputs(run))
        yield from inputs.model_files(model, enricher, encoder)

    outputs = [*(prediction_outputs(save) if save else ()), *([report_output(report)] if report else ())]
    check_outputs(outputs, files_read(), overwrite)
    other = {str(compare): read_predictions([compare])} if compare else {}
    if shard:
        dataset = running.shard(dataset, *_parse_shard(shard))
    is_scored = not all(row.target.withheld for row in dataset.rows)
    if not is_scored and (predictions or not save):
        raise InputError(f"{labels} has only placeholder or hidden times, so it cannot be scored; --save can predict")

    if context and not any(row.target.context for row in dataset.rows):
        raise InputError(f"--context needs labels that have a context, and {labels} has none; `tempo` makes some")

    job = GrounderRun(
        dataset,
        model,
        enricher or enrich,
        {option: choice or False for option, choice in asked.items()},
        videos,
        features,
        flow,
        fps,
        index,
        encoder,
        runtime,
        shard,
        ray,
    )
    if training:
        training = job.with_lengths(training)
        blind_baselines(dataset, training)  # so that unusable training labels are refused before the long part
    if predictions:
        made = {str(predictions[0]) if len(predictions) == 1 else "merged": read_predictions(predictions)}
    elif videos or features or not dataset.is_published:
        made = {job.name: job.predict(save, restart)}
    elif model or save or compare or context:
        raise InputError("give --videos, --features or --predictions")
    else:
        made = {}
        terminal.note("Only blind baselines are scored; give --videos, --features or --predictions for more.")
    check_outputs(outputs, (), overwrite)  # a file may have come during a long run
    if save:
        write_predictions(save, dataset.rows, *made.values())
    context_runs = job.predict_contexts() if context else None
    job.finish()
    if not is_scored:
        return terminal.note(f"Predictions are in {save}. These labels hide their times, so nothing was scored.")

    other = {f"{name} (again)" if name in made else name: one for name, one in other.items()}
    results = evaluate(dataset, made | other, training, only_predicted or not predictions, context_runs)
    terminal.print_json(results.to_json()) if as_json else print_results(results)
    if report:
        write_report(report, results, job.folder.open if videos or not dataset.is_published else None)
    return None


def _parse_shard(shard: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d+)/([1-9]\d*)", shard.strip())
    if not parts or int(parts[1]) > int(parts[2]):
        raise InputError(f"--shard takes I/N, such as 1/4, with I at most N; not {shard!r}")
    return int(parts[1]), int(parts[2])
