"""What `serve` and `mcp` share."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import typer

from whenabouts import loading
from whenabouts.cli import terminal
from whenabouts.core.errors import InputError, VideoError
from whenabouts.encoders.encoder import Encoder
from whenabouts.search.pipeline import Pipeline
from whenabouts.sources.registry import Options, stored_only
from whenabouts.store.named_videos import select
from whenabouts.store.store import Store


def check_paths(store: Store, paths: Sequence[Path] | None) -> None:
    """An empty folder will do, since videos may come."""
    if not paths and store.is_empty():
        raise InputError(f"nothing is indexed in {store.folder} yet; name a video or a folder")
    errors = list[VideoError]()
    if paths and not any(map(os.path.isdir, paths)) and not select(store, paths, errors.append):
        for error in errors:
            terminal.error(error)
        raise typer.Exit(terminal.ERROR)


def load_pipelines(
    store: Store,
    encoder: Encoder,
    models: list[str],
    enrich: bool | str,
    options: Options,
) -> dict[str, Pipeline]:
    """They index nothing. The server does that in the background, so that no search waits."""
    load = partial(loading.load_pipeline, store, lambda: encoder, options=stored_only(options))
    named = {name: load(name) for name in models if name != loading.DEFAULT_MODEL}
    return named | ({"enriching": load(enrich=enrich)} if enrich else {}) | {loading.DEFAULT_MODEL: load()}
