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
from whenabouts.loading import model_files
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store

_OF_A_SHOWN_STEP = "start", "end", "context", "recorded_at"
_MAX_BYTES = 2_000_000


def run(
    steps: Annotated[
        Path,
        typer.Argument(
            metavar="STEPS", exists=True, dir_okay=False, help="A text file: a recipe, a script or a shot list."
        ),
    ],
    video: Annotated[
        list[Path], typer.Argument(metavar="PATH", readable=False, help="One video, or the folders to take shots from.")
    ],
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
    photos: options.PhotosOption = None,
    export: export_options.ExportOption = None,
    clips: export_options.ClipsOption = None,
    padding: export_options.PaddingOption = 0.0,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Find when each step of a list happens in a video, or a shot for each line among many videos."""
    from whenabouts.research.datasets.reading import read_text

    limits.check_min_score(min_score)

    def files_read() -> Iterator[Path]:
        Store(index)  # from here on, the guard knows its videos
        videos = list(inputs.videos_at(video))
        yield from [steps, *videos, *inputs.subtitles_of(videos), *model_files(model, encoder)]

    exports = export_options.Exports(export or (), clips, padding, overwrite, files_read)
    exports.check()
    if steps.stat().st_size > _MAX_BYTES:
        raise InputError(f"{steps} is too large for a list of steps; the steps come first, then the video")
    bad_files, is_library = terminal.BadFiles(), len(video) > 1 or video[0].is_dir()
    with terminal.indexing_progress() as on_progress:
        settings = index, encoder, runtime, on_progress, bad_files.report
        placed = api.place_steps(read_text(steps), video, min_score, photos, model, asked, *settings)
    numbered = list(enumerate(placed, 1))
    if sort:
        numbered.sort(
            key=lambda pair: (not pair[1].is_shown, sort_key(pair[1].match, sort) if pair[1].is_shown else ())
        )
    if as_json:
        for _, (match, is_shown, takes) in numbered:
            of_library = {"takes": list(map(as_record, takes))} | ({} if is_shown else {"video": None})
            unshown = {} if is_shown else dict.fromkeys(_OF_A_SHOWN_STEP)
            terminal.print_json(as_record(match) | unshown | (of_library if is_library else {}))
    else:
        rows = [_as_row(number, step.match, step.is_shown, is_library) for number, step in numbered]
        terminal.print_columns(rows, right=(0, 1))
    exports.write([step.match for _, step in numbered if step.is_shown])
    bad_files.exit_if_any()
    if not any(step.is_shown for step in placed):
        raise typer.Exit(terminal.NOTHING_FOUND)


def _as_row(number: int, match: Match, is_shown: bool, is_library: bool) -> list[Text | str]:
    return [
        str(number),
        Text(columns.when(match), "bold") if is_shown else Text("not shown", "dim"),
        f"{match.score:.2f}",
        columns.strip(match) if is_shown else "",
        columns.video(match) if is_shown and is_library else "",
        match.query,
        Text(terminal.printable(match.enriched or ""), "italic"),
        columns.words(match) if is_shown else "",
    ]
