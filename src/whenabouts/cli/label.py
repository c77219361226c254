from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts.cli import options, terminal
from whenabouts.cli.help_page import LABELS, OUTPUT
from whenabouts.core import cluster, wording
from whenabouts.research.labelling import (
    DEFAULT_FRAMES,
    DEFAULT_TRIES,
    DEFAULT_VERIFIER,
    DEFAULT_VERIFIERS_MARK,
    PASS_MARK,
    Kind,
)
from whenabouts.research.models.vlm import DEFAULT_CONCURRENCY, DEFAULT_VLM
from whenabouts.research.runs.labelling_settings import Labelling

if TYPE_CHECKING:
    from whenabouts.research.labelling.results import Tally


def run(
    labels: options.LabelsArgument,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", dir_okay=False, help="The new labels, as JSON Lines.", rich_help_panel=OUTPUT),
    ],
    kind: Annotated[Kind, typer.Option(metavar="KIND", help=f"What to make: {', '.join(Kind)}.")] = Kind.ENRICH,
    captioner: options.CaptionerOption = DEFAULT_VLM,
    writer: options.WriterOption = None,
    verifier: options.VerifierOption = DEFAULT_VERIFIER,
    pass_mark: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="P",
            help="The least chance of yes that passes.",
            show_default=f"{PASS_MARK}, or {DEFAULT_VERIFIERS_MARK} for the default verifier",
        ),
    ] = None,
    frames: Annotated[
        int, typer.Option(metavar="N", min=1, max=64, help="Frames shown of each interval.")
    ] = DEFAULT_FRAMES,
    tries: Annotated[
        int, typer.Option(metavar="N", min=1, max=20, help="Rewrites before the original is kept.")
    ] = DEFAULT_TRIES,
    concurrency: options.ConcurrencyOption = DEFAULT_CONCURRENCY,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take only the first N labels.", rich_help_panel=LABELS)
    ] = None,
    format: options.FormatOption = None,
    task: options.TaskOption = None,
    split: options.SplitOption = None,
    videos: options.VideosOption = None,
    ray: options.RayOption = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Begin anew, and replace the output.", rich_help_panel=OUTPUT)
    ] = False,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Enrich the queries of a data set with models. After an interruption, the same command goes on."""
    from whenabouts.research.datasets.formats import read_dataset
    from whenabouts.research.labelling.running import UNREADABLE
    from whenabouts.research.runs.labelling_run import LabellingRun

    if ray is not None:
        cluster.check_address(ray)
    dataset = read_dataset(labels, format, task, split, training=True)
    settings = Labelling(captioner, writer, verifier, pass_mark, frames, tries, concurrency)
    job = LabellingRun(dataset, videos, kind, settings, terminal.counting_progress, limit, ray)
    made = job.write(out, restart, overwrite)
    terminal.print_json(asdict(made.tally) | {"labelled_by": made.made_by}) if as_json else _show(made.tally)
    terminal.note(f"Wrote {wording.count(made.count, 'label')} to {out}. Check a sample of them in {made.sheet}")
    if UNREADABLE in made.tally.skipped and not made.tally.tried:
        raise typer.Exit(terminal.ERROR)


def _show(tally: "Tally") -> None:
    lines = [[f"{tally.kept:,}", f"kept, of {tally.tried:,}"]]
    lines += [[f"{count:,}", f"not kept: {why}"] for why, count in tally.not_kept.items()]
    lines += [[f"{count:,}", f"not tried: {why}"] for why, count in tally.skipped.items()]
    terminal.print_columns(lines, right=(0,))
