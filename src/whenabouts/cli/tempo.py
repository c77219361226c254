from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from whenabouts.cli import options, terminal
from whenabouts.cli.help_page import OUTPUT
from whenabouts.core import wording
from whenabouts.core.errors import InputError
from whenabouts.core.types import Task
from whenabouts.outputs import Output, check_outputs
from whenabouts.research.datasets.tempo import DEFAULT_GAP, count_temporal_words, template_rows


def generate(
    labels: options.LabelsArgument,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", dir_okay=False, help="The new labels, as JSON Lines.", rich_help_panel=OUTPUT),
    ],
    gap: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How near one moment's end is to the next one's start.")
    ] = DEFAULT_GAP,
    plain: Annotated[bool, typer.Option(help="Keep the original labels too, as training needs.")] = True,
    format: options.FormatOption = None,
    split: options.SplitOption = None,
    videos: options.VideosOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Join adjacent moments with before, after and then, as TEMPO-TL does."""
    from whenabouts.research.datasets import labels as labels_file
    from whenabouts.research.datasets.formats import read_dataset
    from whenabouts.research.evaluation.video_folder import VideoFolder, dataset_files

    dataset = read_dataset(labels, format, split=split, training=True)
    check_outputs([Output(out)], dataset_files(dataset, videos), overwrite)
    made = list(template_rows(dataset.rows, gap))
    if not made:
        raise InputError(f"{labels} has no moment that begins within {gap:g} s of another's end; try a larger --gap")
    ids = {row.target.id for row in made}
    kept = [replace(row, task=Task.QUERY, group="") for row in dataset.rows if plain and row.target.id not in ids]
    labels_file.write(out, replace(dataset, rows=(*kept, *made)), VideoFolder(dataset, videos).find)
    pairs, sentences = wording.count(len(made) // 5, "adjacent pair"), wording.count(len(made), "sentence")
    terminal.out.print(
        terminal.printable(f"{pairs} gave {sentences}. With {len(kept):,} of the labels, they are in {out}")
    )


def count(
    labels: options.LabelsArgument,
    format: options.FormatOption = None,
    split: options.SplitOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count before, after, then and the like in a data set."""
    from whenabouts.research.datasets.formats import read_dataset

    sentences = [row.query for row in read_dataset(labels, format, split=split).rows]
    counts = {"sentences": len(sentences)} | count_temporal_words(sentences)
    if as_json:
        return terminal.print_json(counts)
    return terminal.print_columns([[f"{number:,}", word] for word, number in counts.items()], right=(0,))
