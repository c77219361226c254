import logging
from pathlib import Path
from typing import Annotated

import typer

from whenabouts import loading
from whenabouts.cli import options, terminal
from whenabouts.cli.served import check_paths, load_pipelines
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store

_LABELLED_BY = "a model, over MCP"


def run(
    paths: options.PathsArgument = None,
    exports: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Where exports are written.", show_default="in the index"),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Where the assistant's verdicts are saved.",
            show_default="in the index",
        ),
    ] = None,
    *,
    asked: Options,
    photos: options.PhotosOption = None,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Let an assistant search these videos, over the Model Context Protocol on standard input and output."""
    from whenabouts.labels.label_store import LabelStore
    from whenabouts.web.mcp import create_server
    from whenabouts.web.searches import Searches
    from whenabouts.web.served_videos import ServedVideos

    store = Store(index)
    check_paths(store, paths)
    terminal.show_log(once=True)
    logging.getLogger("whenabouts").propagate = False  # the SDK adds a handler of its own
    frames = loading.load_encoder(encoder, runtime)
    served = ServedVideos(paths or (), store, frames, asked, follows_links=False, photos=photos)
    pipelines = load_pipelines(store, frames, [], False, asked)
    searches = Searches(
        served,
        pipelines,
        LabelStore(labels or store.folder / "assistant-labels.jsonl", _LABELLED_BY, is_lazy=not labels),
    )
    create_server(searches, (exports or store.folder / "exports").absolute()).run()
