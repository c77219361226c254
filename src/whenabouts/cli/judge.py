from pathlib import Path
from typing import Annotated

import typer

from whenabouts import api
from whenabouts.cli import options, terminal
from whenabouts.core.wording import count


def run(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="As it was given to find.")],
    right: Annotated[
        list[str] | None, typer.Option(metavar="MOMENT", help="Such as garden.mp4@0:42-0:50, or a photo. Repeatable.")
    ] = None,
    wrong: Annotated[
        list[str] | None, typer.Option(metavar="MOMENT", help="A moment that is not to be shown again. Repeatable.")
    ] = None,
    labels: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where the verdicts are saved.")
    ] = options.DEFAULT_LABELS,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Save which moments are right and wrong for a query. With --labels, find learns from them."""
    with terminal.indexing_progress() as on_progress:
        settings = {"index_dir": index, "encoder": encoder, "runtime": runtime}
        api.judge(query, labels, right=right or (), wrong=wrong or (), on_progress=on_progress, **settings)  # type: ignore[arg-type]
    terminal.note(f"Saved {count(len(right or ()) + len(wrong or ()), 'verdict')}. Search with --labels {labels}")
