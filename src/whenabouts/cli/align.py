from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.cli import columns, export_options, inputs, options, terminal
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core import limits
from whenabouts.core.errors import InputError
from whenabouts.core.sorting import Sort, sort_key
from whenabouts.core.types import Match
from whenabouts.export.tables import as_record
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store

_OF_A_SHOWN_STEP = "start", "end", "context", "recorded_at"
_MAX_BYTES = 2_000_000


def run(
    steps: Annotated[
        Path, typer.Argument(metavar="STEPS", exists=True, dir_okay=False, help="A text file: a recipe or a script.")
    ],
    video: options.VideoArgument,
    min_score: Annotated[
        float, typer.Option(metavar="P", help="A step less probable than this is not shown.")
    ] = DEFAULT_MIN_SCORE,
    sort: Annotated[
        Sort | None,
        typer.Option(metavar="ORDER", help="Show and export by score or by time.", show_default="the list's"),
    ] = None,
    model: options.ModelOption = None,
    *,
    asked: Options,
    export: export_options.ExportOption = None,
    clips: export_options.ClipsOption = None,
    padding: export_options.PaddingOption = 0.0,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Find when each step of a list happens in a video."""
    from whenabouts.research.datasets.reading import read_text

    limits.check_min_score(min_score)

    def files_read() -> Iterator[Path]:
        Store(index)  # from here on, the guard knows its videos
        yield from [
            steps,
            *inputs.videos_at([video]),
            *inputs.subtitles_of([video]),
            *inputs.model_files(model, encoder),
        ]

    exports = export_options.Exports(export or (), clips, padding, overwrite, files_read)
    exports.check()
    if steps.stat().st_size > _MAX_BYTES:
        raise InputError(f"{steps} is too large for a list of steps; the steps come first, then the video")
    with terminal.indexing_progress() as on_progress:
        placed = api.place_steps(read_text(steps), video, min_score, model, asked, index, encoder, runtime, on_progress)
    numbered = list(enumerate(placed, 1))
    if sort:
        numbered.sort(
            key=lambda pair: (not pair[1].is_shown, sort_key(pair[1].match, sort) if pair[1].is_shown else ())
        )
    if as_json:
        for _, (match, is_shown) in numbered:
            terminal.print_json(as_record(match) | ({} if is_shown else dict.fromkeys(_OF_A_SHOWN_STEP)))
    else:
        terminal.print_columns([_as_row(number, *step) for number, step in numbered], right=(0, 1))
    exports.write([match for _, (match, is_shown) in numbered if is_shown])
    if not any(step.is_shown for step in placed):
        raise typer.Exit(terminal.NOTHING_FOUND)


def _as_row(number: int, match: Match, is_shown: bool) -> list[Text | str]:
    return [
        str(number),
        Text(columns.times(match.span), "bold") if is_shown else Text("not shown", "dim"),
        f"{match.score:.2f}",
        columns.strip(match) if is_shown else "",
        match.query,
        Text(terminal.printable(match.enriched or ""), "italic"),
        columns.words(match) if is_shown else "",
    ]
