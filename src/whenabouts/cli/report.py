from pathlib import Path
from typing import Annotated

import typer

from whenabouts import api
from whenabouts.cli import options, terminal
from whenabouts.cli.help_page import OUTPUT
from whenabouts.sources.registry import Options


def run(
    paths: options.PathsArgument = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    camera: options.CameraOption = None,
    *,
    asked: Options,
    out: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="The HTML page to write.", rich_help_panel=OUTPUT)
    ] = Path("report.html"),
    overwrite: options.OverwriteOption = False,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Write a page on what fixed cameras saw and heard. With no --since, a long recording is cut to its last week."""
    bad_files = terminal.BadFiles()
    with terminal.indexing_progress() as on_progress:
        reply = api.report(
            paths or None,
            out=out,
            since=since,
            until=until,
            camera=camera,
            overwrite=overwrite,
            index_dir=index,
            encoder=encoder,
            runtime=runtime,
            on_progress=on_progress,
            on_error=bad_files.report,
            **asked,
        )
    terminal.out.print(terminal.printable(reply.text))
    terminal.note(f"Wrote {out}.")
    bad_files.exit_if_any()
    if not reply.is_answered:
        raise typer.Exit(terminal.NOTHING_FOUND)
