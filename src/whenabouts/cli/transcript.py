from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.cli import columns, options, terminal
from whenabouts.cli.help_page import OUTPUT
from whenabouts.cli.source_options import with_settings
from whenabouts.export.transcripts import FORMATS
from whenabouts.sources.speech.choice import Speech
from whenabouts.sources.speech.source import SpeechSource


@with_settings(SpeechSource)
def run(
    video: options.VideoArgument,
    settings: dict[str, str | None],
    ocr: Annotated[bool, typer.Option("--ocr", help="Give the text on screen, in place of the speech.")] = False,
    export: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help=f"Write one of {' '.join(FORMATS)}. Repeatable.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
) -> None:
    """Print what is said in a video. It is transcribed first, if it has not been."""
    with terminal.indexing_progress() as on_progress:
        lines = api.transcript(
            video,
            speech=Speech(**settings),
            ocr=ocr,
            export=export or (),
            overwrite=overwrite,
            index_dir=index,
            on_progress=on_progress,
        )
    if not lines:
        terminal.note(f"No words were found in {video}" + (", so nothing was exported." if export else "."))
        raise typer.Exit(terminal.NOTHING_FOUND)
    if as_json:
        for line in lines:
            terminal.print_json({"start": line.span.start, "end": line.span.end, "text": line.text})
    elif not export:
        terminal.print_columns([[Text(columns.times(line.span), "dim"), line.text] for line in lines], right=(0,))
    for path in export or ():
        terminal.note(f"Wrote {path}")
