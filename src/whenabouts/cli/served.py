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
from whenabouts.library.selection import select
from whenabouts.library.store import Store
from whenabouts.search.pipeline import Pipeline
from whenabouts.speech import Speech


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
    speech: bool | Speech | None,
    ocr: bool | None,
) -> dict[str, Pipeline]:
    """They transcribe and read nothing. The server does that in the background, so that no search waits."""
    stored_speech, stored_text = (False if asked is False else None for asked in (speech, ocr))
    load = partial(loading.load_pipeline, store, lambda: encoder, speech=stored_speech, ocr=stored_text)
    named = {name: load(name) for name in models if name != loading.DEFAULT_MODEL}
    return named | ({"enriching": load(enrich=enrich)} if enrich else {}) | {loading.DEFAULT_MODEL: load()}
