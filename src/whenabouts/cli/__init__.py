"""The `whenabouts` command. Exit status is as in grep: 0 found, 1 nothing found, 2 error."""

import io
import sys
import traceback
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
    label,
    mcp,
    prune,
    recipes,
    serve,
    status,
    tempo,
    terminal,
    train,
    transcript,
)
from whenabouts.core.errors import WhenaboutsError

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
app.command("find")(find.run)
app.command("align")(align.run)
app.command("chapters")(chapters.run)
app.command("transcript")(transcript.run)
app.command("activity")(activity.run)
app.command("serve")(serve.run)
app.command("mcp")(mcp.run)
app.command("index")(index.run)
app.command("status")(status.run)
app.command("prune")(prune.run)
app.command("download")(download.run)
app.command("eval")(evaluate.run)
app.command("inspect")(inspect.run)
app.command("label")(label.run)
app.command("tempo")(tempo.generate)
app.command("temporal-words")(tempo.count)
app.command("train")(train.run)
app.command("recipes")(recipes.run)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whenabouts {version('whenabouts')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find when something happens in a video, on your own machine."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file name may not fit the terminal's encoding
    terminal.show_log()
    try:
        app(prog_name="whenabouts")
    except (WhenaboutsError, OSError) as error:
        terminal.error(error)
        sys.exit(terminal.ERROR)
    except Exception:  # a bug; Python's own status of 1 would read as "nothing found"
        traceback.print_exc()
        sys.exit(terminal.ERROR)
