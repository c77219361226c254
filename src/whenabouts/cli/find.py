from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from whenabouts import api
from whenabouts.cli import showing, terminal
from whenabouts.cli.options import EncoderOption, IndexOption, JsonOption, ModelOption, RuntimeOption
from whenabouts.core.types import Match
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE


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
    model: ModelOption = None,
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
            model=model,
            index_dir=index,
            encoder=encoder,
            runtime=runtime,
            on_progress=on_progress,
            on_error=bad_files.report,
        )
    found = [match for match in ranked if match.score >= min_score]
    if as_json:
        for match in found[:top]:
            terminal.print_json(showing.as_json(match))
    elif found:
        terminal.print_columns([_as_row(match) for match in found[:top]], right=(0, 1))
        if len(found) > top:
            terminal.note(f"There are more than these {top}; raise --top to see them.")
    if ranked and not found:
        terminal.note(f"Nothing found. The best guess scores {ranked[0].score:.2f}; --min-score 0 shows it.")
    bad_files.exit_if_any()
    if not found:
        raise typer.Exit(terminal.NOTHING_FOUND)


def _as_row(match: Match) -> list[Text | str]:
    return [
        Text(showing.times(match.span), "bold"),
        f"{match.score:.2f}",
        showing.strip(match),
        str(match.video),
        Text(f"context {showing.times(match.context)}" if match.context else "", "cyan"),
        Text(terminal.printable(match.enriched or ""), "italic"),
        Text("offline" if match.offline else "", "yellow"),
    ]
