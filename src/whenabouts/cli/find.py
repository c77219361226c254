import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.api.forgotten_query import names_a_path
from whenabouts.cli import columns, export_options, inputs, options, terminal
from whenabouts.cli.help_page import FILTERS, LEARNING, OUTPUT
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core import limits
from whenabouts.core.errors import InputError
from whenabouts.core.examples import Spot
from whenabouts.core.files import write_atomically
from whenabouts.core.replies import Reply
from whenabouts.core.sorting import Sort
from whenabouts.core.types import Match
from whenabouts.encoders.cache import cache_folder
from whenabouts.export.portraits import line_up
from whenabouts.export.tables import as_record
from whenabouts.loading import model_files
from whenabouts.query.questions.question import Ask
from whenabouts.query.spots import format_spot
from whenabouts.sources.registry import Options

_MOST_STILLS = 48


def run(
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help='What to look for, such as "a red car", or a question.')
    ] = None,
    paths: options.PathsArgument = None,
    like: Annotated[
        list[str] | None,
        typer.Option(
            metavar="EXAMPLE",
            help="A picture, or VIDEO@TIME, to look for. QUERY may be left out. Repeatable.",
            rich_help_panel=LEARNING,
        ),
    ] = None,
    unlike: Annotated[
        list[str] | None,
        typer.Option(metavar="EXAMPLE", help="An example of what is not wanted. Repeatable.", rich_help_panel=LEARNING),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Learn from the moments that were judged for this query.", rich_help_panel=LEARNING
        ),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Show at most this many moments.", show_default=f"{api.DEFAULT_TOP}, or all for a count"
        ),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(
            metavar="P",
            help="Hide moments less probable than this.",
            show_default=str(DEFAULT_MIN_SCORE),
        ),
    ] = None,
    sort: Annotated[Sort, typer.Option(metavar="ORDER", help="Show and export by score or by time.")] = Sort.SCORE,
    literal: Annotated[
        bool, typer.Option("--literal", help='Take the words as a description: "no", "leaves" or "after" ask nothing.')
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="Leave out the times when this is seen. Repeatable.", rich_help_panel=FILTERS
        ),
    ] = None,
    region: options.RegionOption = None,
    since: options.SinceOption = None,
    until: options.UntilOption = None,
    camera: options.CameraOption = None,
    model: options.ModelOption = None,
    enrich: options.EnrichOption = False,
    enricher: options.EnricherOption = None,
    *,
    asked: Options,
    photos: options.PhotosOption = None,
    sources: options.SourcesOption = None,
    watch: Annotated[bool, typer.Option("--watch", help="Go on, and print each new match as it arrives.")] = False,
    notify: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL",
            help="With --watch, send each new match and its still here. Repeatable. Also WHENABOUTS_NOTIFY.",
            rich_help_panel=OUTPUT,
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
    """Find when something happens, or answer a question. New videos are indexed first."""
    if like and query is not None and names_a_path(query):
        paths, query = [Path(query), *(paths or ())], None
    if query is None and not like:
        raise InputError('say what to look for, such as "a red car", or give a picture with --like')
    limits.check_search(query, api.DEFAULT_TOP if top is None else top, min_score)

    def files_read() -> Iterator[Path]:
        videos = inputs.videos_searched(paths, index)
        yield from filter(
            None,
            [
                labels,
                *map(Path, [*(like or ()), *(unlike or ())]),
                *videos,
                *model_files(model, enricher, encoder),
            ],
        )
        yield from inputs.subtitles_of(videos)

    exports = export_options.Exports(export or (), clips, padding, overwrite, files_read)
    exports.check()
    bad_files = terminal.BadFiles()
    settings: dict[str, Any] = {
        "like": like or (),
        "unlike": unlike or (),
        "labels": labels,
        "photos": photos,
        "min_score": min_score,
        "literal": literal,
        "without": without or (),
        "region": region,
        "since": since,
        "until": until,
        "camera": camera,
        "model": model,
        "enrich": enricher or enrich,
        **asked,
        "sources": () if sources is None else sources,
        "index_dir": index,
        "encoder": encoder,
        "runtime": runtime,
        "on_error": bad_files.report,
    }
    if watch:
        if export or clips or not paths:
            raise InputError("--watch needs a folder to watch, and cannot export, since it never ends")
        addresses = notify or os.environ.get("WHENABOUTS_NOTIFY", "").split()
        return _watch(query, paths, as_json, top=top, sort=sort, notify=addresses, **settings)
    if notify:
        raise InputError("--notify sends new matches as they arrive, so add --watch")
    with terminal.indexing_progress() as on_progress:
        reply = api.ask(query, paths or None, top=top, sort=sort, on_progress=on_progress, **settings)
    _print(reply, as_json)
    exports.write(list(reply.matches))
    bad_files.exit_if_any()
    if not reply.matches:
        raise typer.Exit(terminal.NOTHING_FOUND)
    return None


def _print(reply: Reply, as_json: bool) -> None:
    if reply.text:
        terminal.note(reply.text) if as_json else terminal.out.print(Text(terminal.printable(reply.text), "bold"))
    if as_json:
        for match in reply.matches:
            terminal.print_json(as_record(match))
    elif reply.matches:
        terminal.print_columns(list(map(_as_row, reply.matches)), right=(0, 1))
        columns.note_dates(reply.matches)
        if reply.more:
            terminal.note(f"There are more than these {len(reply.matches)}; raise --top to see them.")
        if reply.asks == Ask.WHO:
            write_atomically(sheet := cache_folder() / "who.png", line_up(shown := reply.matches[:_MOST_STILLS]))
            terminal.note(f"A still of {'each' if shown == reply.matches else f'the first {len(shown)}'}: {sheet}")
    if reply.doubtful:
        spots = (format_spot(Spot(one.address, one.span)) for one in reply.doubtful)
        terminal.note(f'A verdict on these would teach the most ("whenabouts judge"): {" ".join(spots)}')


def _watch(query: str | None, paths: list[Path], as_json: bool, **settings: Any) -> None:
    terminal.show_log(once=True)
    terminal.note("Watching for new videos. Ctrl-C stops.")
    with terminal.indexing_progress(has_bar=False) as on_progress:  # a bar would be drawn over the matches
        for match in api.watch(query, paths, on_progress=on_progress, **settings):
            if as_json:
                terminal.print_json(as_record(match))
            else:
                terminal.print_columns([_as_row(match)])


def _as_row(match: Match) -> list[Text | str]:
    return [
        Text(columns.when(match), "bold"),
        f"{match.score:.2f}",
        columns.strip(match),
        columns.recorded(match),
        columns.video(match),
        columns.box(match),
        columns.context(match),
        Text(terminal.printable(match.enriched or ""), "italic"),
        columns.words(match),
        Text("offline" if match.offline else "", "yellow"),
    ]
