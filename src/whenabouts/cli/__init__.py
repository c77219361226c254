"""The `whenabouts` command. Exit status is as in grep: 0 found, 1 nothing found, 2 error."""

import io
import re
import sys
import traceback
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from whenabouts.cli import (
    activity,
    align,
    chapters,
    download,
    evaluate,
    find,
    index,
    inspect,
    judge,
    label,
    mcp,
    prune,
    recipes,
    report,
    reproduce,
    serve,
    status,
    teach,
    tempo,
    terminal,
    train,
    transcript,
)
from whenabouts.cli.help_page import Command
from whenabouts.cli.source_options import with_sources
from whenabouts.core.errors import WhenaboutsError
from whenabouts.search.chapters.listing import CHAPTER_SOURCES
from whenabouts.sources.registry import registered


def create_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 120},
    )
    searching = partial(with_sources, kinds=registered(), default="where indexed")
    indexing = partial(with_sources, kinds=registered(), default="off")
    commands: dict[str, Callable[..., None]] = {
        "find": searching(find.run),
        "align": searching(align.run),
        "judge": judge.run,
        "teach": teach.run,
        "names": teach.list_names,
        "chapters": searching(chapters.run, kinds=CHAPTER_SOURCES),
        "transcript": transcript.run,
        "activity": searching(activity.run),
        "report": searching(report.run),
        "serve": searching(serve.run),
        "mcp": searching(mcp.run),
        "index": indexing(index.run),
        "status": status.run,
        "prune": prune.run,
        "download": indexing(download.run),
        "eval": indexing(evaluate.run),
        "inspect": inspect.run,
        "label": label.run,
        "tempo": tempo.generate,
        "temporal-words": tempo.count,
        "train": train.run,
        "recipes": recipes.run,
        "reproduce": reproduce.run,
    }
    for name, run in commands.items():
        app.command(name, cls=Command, short_help=_first_sentence(run))(run)
    return app


def _first_sentence(command: Callable[..., None]) -> str:
    """The list of commands would otherwise cut it to one line."""
    return re.split(r"(?<=\.)\s", command.__doc__ or "")[0]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whenabouts {version('whenabouts')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find when something happens in a video, on your own machine."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file name may not fit the terminal's encoding
    terminal.show_log()
    try:
        create_app()(prog_name="whenabouts")
    except (WhenaboutsError, OSError) as error:
        terminal.error(error)
        sys.exit(terminal.ERROR)
    except Exception:  # a bug; Python's own status of 1 would read as "nothing found"
        traceback.print_exc()
        sys.exit(terminal.ERROR)
