from pathlib import Path
from typing import Annotated, Any

import typer

from whenabouts.cli import options, terminal
from whenabouts.cli.columns import print_results
from whenabouts.cli.help_page import LABELS, OUTPUT
from whenabouts.sources.registry import Options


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
    from whenabouts.research.datasets.formats import read_dataset
    from whenabouts.research.runs.evaluating import Scoring, run_evaluation
    from whenabouts.research.runs.grounder_run import GrounderRun

    dataset, sources = read_dataset(labels, format, task, split), {name: one or False for name, one in asked.items()}
    training = read_dataset(train_labels, format, task, training=True) if train_labels else None
    data, machines = (videos, features, flow, fps), (runtime, shard, ray, terminal.counting_progress)
    job = GrounderRun(dataset, model, enricher or enrich, sources, *data, index, encoder, *machines)
    scoring = Scoring(predictions or (), only_predicted, compare, training, context, restart, save, report, overwrite)
    run_evaluation(job, scoring, (lambda results: terminal.print_json(results.to_json())) if as_json else print_results)
