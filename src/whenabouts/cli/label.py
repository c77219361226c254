from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts import loading
from whenabouts.cli import inputs, options, terminal
from whenabouts.cli.help_page import LABELS, OUTPUT
from whenabouts.core import cluster, wording
from whenabouts.core.errors import InputError
from whenabouts.core.files import short_hash
from whenabouts.outputs import Output, check_outputs
from whenabouts.research.labelling import (
    DEFAULT_FRAMES,
    DEFAULT_TRIES,
    DEFAULT_VERIFIER,
    DEFAULT_VERIFIERS_MARK,
    PASS_MARK,
    Kind,
)
from whenabouts.research.models.vlm import DEFAULT_CONCURRENCY, DEFAULT_VLM

if TYPE_CHECKING:
    from whenabouts.research.labelling.results import Tally


def run(
    labels: options.LabelsArgument,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", dir_okay=False, help="The new labels, as JSON Lines.", rich_help_panel=OUTPUT),
    ],
    kind: Annotated[Kind, typer.Option(metavar="KIND", help=f"What to make: {', '.join(Kind)}.")] = Kind.ENRICH,
    captioner: Annotated[
        str, typer.Option(metavar="MODEL", help="Rewrites the queries: a hub name, a folder or MODEL@URL.")
    ] = DEFAULT_VLM,
    writer: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Writes questions, paraphrases and negatives.", show_default="the captioner"
        ),
    ] = None,
    verifier: Annotated[str, typer.Option(metavar="MODEL", help="Answers the questions.")] = DEFAULT_VERIFIER,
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
    concurrency: Annotated[
        int, typer.Option(metavar="N", min=1, max=256, help="Calls at once to a server.")
    ] = DEFAULT_CONCURRENCY,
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
    from whenabouts.core.journal import Journal
    from whenabouts.research.datasets import labels as labels_file
    from whenabouts.research.datasets.formats import read_dataset
    from whenabouts.research.evaluation.video_folder import VideoFolder
    from whenabouts.research.labelling import results
    from whenabouts.research.labelling.attempts import LabellingModels, Outcome
    from whenabouts.research.labelling.running import UNREADABLE, Labeller, collect, jobs, on_cluster
    from whenabouts.research.labelling.sheet import sheet_output, write_sheet

    if ray is not None:
        cluster.check_address(ray)
    sheet = out.with_name(out.name + ".html")
    dataset, outputs = read_dataset(labels, format, task, split, training=True), [Output(out), sheet_output(sheet)]
    files_read = chain(inputs.dataset_files(dataset, videos), inputs.model_files(captioner, writer, verifier))
    check_outputs(outputs, files_read, restart or overwrite, "--overwrite or --restart")
    dataset = replace(dataset, rows=dataset.rows[:limit])
    folder = VideoFolder(dataset, videos)
    if kind is not Kind.PARAPHRASE and not any(map(folder.find, dataset.videos)):
        raise InputError(
            f"no video of {labels} was found, such as {dataset.videos[0]}; say where they are with --videos"
        )

    names = captioner, writer or captioner, verifier
    used = {Kind.PARAPHRASE: [names[1]] * 3, Kind.NEGATIVES: [names[1], *names[1:]]}.get(kind, names)
    shown = [loading.vlm_name(name) for name in used]
    if pass_mark is None:
        pass_mark = DEFAULT_VERIFIERS_MARK if shown[2] == DEFAULT_VERIFIER else PASS_MARK

    def load_labeller() -> Labeller:
        loaded = {name: loading.load_vlm(name, concurrency) for name in dict.fromkeys(used)}
        models = LabellingModels(loaded[used[0]], loaded[used[1]], loaded[used[2]], frames, tries, pass_mark)
        return Labeller(models, kind, folder.open)

    label = load_labeller().outcomes if ray is None else partial(on_cluster, ray, load_labeller)
    made_by = results.credit(shown[0], shown[1], shown[2], kind)
    asked = [(row.video, row.query, row.target) for row in dataset.rows]
    key = short_hash(repr((made_by, frames, tries, pass_mark, asked)))
    journal = Journal(out.with_name(f"{out.name}.{key[:12]}.unfinished"), Outcome)
    if restart:
        journal.discard()

    with terminal.counting_progress("Labelling", "videos" if kind is Kind.NEGATIVES else "labels") as on_progress:
        outcomes = collect(jobs(dataset, kind), label, journal, on_progress)
    rows = tuple(results.labelled_rows(dataset, outcomes, kind, made_by))
    check_outputs(outputs, (), restart or overwrite)  # a file may have come during a long run
    write_sheet(sheet, dataset, outcomes, kind, made_by, folder.open)
    labels_file.write(out, replace(dataset, rows=rows), folder.find)
    journal.discard()

    tally = results.tally(outcomes, kind)
    terminal.print_json(asdict(tally) | {"labelled_by": made_by}) if as_json else _show(tally)
    terminal.note(f"Wrote {wording.count(len(rows), 'label')} to {out}. Check a sample of them in {sheet}")
    if UNREADABLE in tally.skipped and not tally.tried:
        raise typer.Exit(terminal.ERROR)


def _show(tally: "Tally") -> None:
    lines = [[f"{tally.kept:,}", f"kept, of {tally.tried:,}"]]
    lines += [[f"{count:,}", f"not kept: {why}"] for why, count in tally.not_kept.items()]
    lines += [[f"{count:,}", f"not tried: {why}"] for why, count in tally.skipped.items()]
    terminal.print_columns(lines, right=(0,))
