from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from whenabouts.cli import terminal
from whenabouts.cli.options import EncoderOption, IndexOption, JsonOption, RuntimeOption
from whenabouts.core.errors import InputError
from whenabouts.core.protocols import Video
from whenabouts.evaluation.baselines import BASELINES
from whenabouts.evaluation.metrics import score
from whenabouts.evaluation.running import predict, save_predictions
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE
from whenabouts.grounding.similarity import SimilarityGrounder
from whenabouts.library.library import Library
from whenabouts.library.store import Store
from whenabouts.loading import load_encoder

_MODEL = "default grounder"


def run(
    labels: Annotated[Path, typer.Argument(metavar="LABELS", help="A JSON Lines file of queries and their spans.")],
    videos: Annotated[
        Path | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Where the videos are, if not beside LABELS."),
    ] = None,
    features: Annotated[
        Path | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Use these .npz or .npy vectors, not videos."),
    ] = None,
    fps: Annotated[float, typer.Option(min=0.001, help="Rows a second, in features that carry no times.")] = 1.0,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write the predictions here.")
    ] = None,
    as_json: JsonOption = False,
    index: IndexOption = None,
    encoder: EncoderOption = None,
    runtime: RuntimeOption = None,
) -> None:
    """Score the grounder on labelled queries, beside blind baselines."""
    from whenabouts.datasets.features import open_features
    from whenabouts.datasets.labels import read_labels  # pydantic would slow every other command's start

    samples = read_labels(labels)
    if features and videos:
        raise InputError("give --videos or --features, not both")
    if features and not encoder:
        raise InputError("--features needs --encoder, to name the model that made them")
    if save and save.exists() and save.samefile(labels):
        raise InputError(f"--save would overwrite the labels in {labels}")

    model, bad_files = load_encoder(encoder, runtime), terminal.BadFiles()
    place = {video_id: number for number, video_id in enumerate(dict.fromkeys(s.video_id for s in samples), 1)}
    with terminal.indexing_progress() as on_progress:
        library = Library(Store(index), model, on_progress)

        def open_video(video_id: str) -> Video:
            if features:
                return open_features(features, video_id, model.id, fps)
            return library.video((videos or labels.parent) / video_id, (place[video_id], len(place)))

        predictions = predict(samples, open_video, {_MODEL: SimilarityGrounder(model), **BASELINES}, bad_files.report)

    ours = predictions[_MODEL]
    if not ours:
        raise InputError("none of the videos could be read, so nothing was scored")
    table = {name: score(made, DEFAULT_MIN_SCORE) for name, made in predictions.items()}
    counts = {
        "queries": len(ours),
        "absent": sum(not prediction.target.spans for prediction in ours),
        "videos": len(place) - bad_files.count,
        "skipped_videos": bad_files.count,
        "skipped_queries": sum(len(sample.targets) for sample in samples) - len(ours),
    }
    if as_json:
        baselines = {name: table[name] for name in BASELINES}
        terminal.print_json({"metrics": table[_MODEL], "baselines": baselines, "encoder": model.name, **counts})
    else:
        _print_table(table, counts)
    if save:
        save_predictions(save, ours)
    bad_files.exit_if_any()


def _print_table(table: dict[str, dict[str, float]], counts: dict[str, int]) -> None:
    columns = list(table[_MODEL])
    rows: list[list[Text | str]] = [["", *(Text(column.replace("_", " "), "bold") for column in columns)]]
    for name, metrics in table.items():
        figures = (f"{metrics[column]:.{3 if column == 'AUROC' else 1}f}" for column in columns)
        rows.append([name if name == _MODEL else f"blind: {name}", *figures])
    terminal.print_columns(rows, right=range(1, len(columns) + 1))
    summary = "Queries: {queries:,} ({absent:,} absent). Videos: {videos:,}."
    if counts["skipped_videos"]:
        summary += " Left out, since their videos could not be read: {skipped_queries:,} more queries."
    terminal.out.print(summary.format(**counts))
