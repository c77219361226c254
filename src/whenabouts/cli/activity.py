from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.cli import columns, export_options, inputs, options, terminal
from whenabouts.cli.help_page import OUTPUT
from whenabouts.core.types import SEEN, Match
from whenabouts.export.saving import check_exports
from whenabouts.export.tables import as_record
from whenabouts.loading import model_files
from whenabouts.sources.registry import Options


def run(
    paths: options.PathsArgument = None,
    region: options.RegionOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    camera: options.CameraOption = None,
    sources: options.SourcesOption = None,
    *,
    asked: Options,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="Draw where and when it moved, in a PNG file.", rich_help_panel=OUTPUT
        ),
    ] = None,
    export: export_options.ExportOption = None,
    clips: export_options.ClipsOption = None,
    padding: export_options.PaddingOption = 0.0,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """List what moved before a fixed camera, and what was heard. It needs no query."""

    def files_read() -> Iterator[Path]:
        yield from [*inputs.videos_searched(paths, index), *model_files(encoder)]

    exports = export_options.Exports(export or (), clips, padding, overwrite, files_read)
    exports.check()
    if picture:
        check_exports([*exports.files, picture], files_read(), overwrite)
    bad_files = terminal.BadFiles()
    with terminal.indexing_progress() as on_progress:
        found = api.activity(
            paths or None,
            region=region,
            since=since,
            until=until,
            camera=camera,
            sources=() if sources is None else sources,
            picture=picture,
            overwrite=overwrite,
            index_dir=index,
            encoder=encoder,
            runtime=runtime,
            on_progress=on_progress,
            on_error=bad_files.report,
            **asked,
        )
    if as_json:
        for match in found:
            terminal.print_json(as_record(match))
    elif found:
        terminal.print_columns(list(map(_as_row, found)), right=(0,))
        columns.note_dates(found)
    exports.write(found)
    bad_files.exit_if_any()
    if not found:
        terminal.note("No activity was found.")
        raise typer.Exit(terminal.NOTHING_FOUND)


def _as_row(match: Match) -> list[Text | str]:
    times = Text(columns.times(match.span), "bold")
    what = match.query if SEEN in match.sources else f"{match.sources[0]}: {match.query}"
    return [times, columns.strip(match), columns.recorded(match), what, columns.video(match), columns.box(match)]
