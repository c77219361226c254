import math
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.cli import terminal
from whenabouts.cli.options import EncoderOption, IndexOption, JsonOption, RuntimeOption
from whenabouts.core.clock import format_time
from whenabouts.core.types import Match, Span
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE

_STRIP_CELLS = 24


def run(
    query: Annotated[str, typer.Argument(metavar="QUERY", help='What to look for, such as "a red car".')],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", readable=False, help="Videos and folders; with none, all that is indexed."),
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="Show at most this many moments.")] = api.DEFAULT_TOP,
    min_score: Annotated[
        float, typer.Option(metavar="P", help="Hide moments less probable than this.")
    ] = DEFAULT_MIN_SCORE,
    as_json: JsonOption = False,
    index: IndexOption = None,
    encoder: EncoderOption = None,
    runtime: RuntimeOption = None,
) -> None:
    """Find when something happens. New videos are indexed first."""
    api.check_search(query, top, min_score)
    bad_files = terminal.BadFiles()
    with terminal.indexing_progress() as on_progress:
        # One more than asked for, and the weak ones too, to be able to say what was left out.
        ranked = api.find(
            query,
            paths or None,
            top=top + 1,
            min_score=0,
            index_dir=index,
            encoder=encoder,
            runtime=runtime,
            on_progress=on_progress,
            on_error=bad_files.report,
        )
    found = [match for match in ranked if match.score >= min_score]
    if as_json:
        for match in found[:top]:
            terminal.print_json(_as_json(match))
    elif found:
        terminal.print_columns([_as_row(match) for match in found[:top]], right=(0, 1))
        if len(found) > top:
            terminal.note(f"There are more than these {top}; raise --top to see them.")
    if ranked and not found:
        terminal.note(f"Nothing found. The best guess scores {ranked[0].score:.2f}; --min-score 0 shows it.")
    bad_files.exit_if_any()
    if not found:
        raise typer.Exit(terminal.NOTHING_FOUND)


def _as_json(match: Match) -> dict[str, Any]:
    return {
        "video": str(match.video),
        "query": match.query,
        "start": match.start,
        "end": match.end,
        "score": round(match.score, 4),
        "enriched": match.enriched,
        "context": match.context and [match.context.start, match.context.end],
        **({"offline": True} if match.offline else {}),
    }


def _as_row(match: Match) -> list[Text | str]:
    return [
        Text(_times(match.span), "bold"),
        f"{match.score:.2f}",
        _strip(match),
        str(match.video),
        Text(f"context {_times(match.context)}" if match.context else "", "cyan"),
        Text("offline" if match.offline else "", "yellow"),
    ]


def _times(span: Span) -> str:
    return f"{format_time(span.start)} - {format_time(span.end)}"


def _strip(match: Match) -> Text:
    """The video as a row of cells, with the moment and its context marked."""
    rest, context, moment = ".=#" if terminal.out.options.ascii_only else "·░█"
    cells = [(rest, "dim")] * _STRIP_CELLS
    for span, mark in ((match.context, (context, "cyan")), (match.span, (moment, "green"))):
        if span:
            first = min(_STRIP_CELLS - 1, int(span.start / match.video_duration * _STRIP_CELLS))
            stop = min(_STRIP_CELLS, max(first + 1, math.ceil(span.end / match.video_duration * _STRIP_CELLS)))
            cells[first:stop] = [mark] * (stop - first)
    return Text.assemble(*cells)
