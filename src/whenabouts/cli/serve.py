import os
import re
import secrets
import socket
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from whenabouts import loading
from whenabouts.cli import options, terminal
from whenabouts.core.errors import InputError
from whenabouts.core.hosts import is_loopback
from whenabouts.core.wording import count
from whenabouts.encoders.encoder import Encoder
from whenabouts.library.library import Library
from whenabouts.library.selection import select
from whenabouts.library.store import Store
from whenabouts.search.picture import PictureEvidence
from whenabouts.search.pipeline import Pipeline

TOKEN_VARIABLE = "WHENABOUTS_TOKEN"

_PORT = 8765


def run(
    paths: options.PathsArgument = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", show_default=f"{_PORT}, or any free one")
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    labels: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where accepted moments are saved.")
    ] = Path("whenabouts-labels.jsonl"),
    model: Annotated[
        list[str] | None, typer.Option(metavar="M", help="Offer this grounder too, as in find. Repeatable.")
    ] = None,
    enrich: options.EnrichOption = False,
    enricher: options.EnricherOption = None,
    speech: options.SpeechOption = None,
    whisper: options.WhisperOption = None,
    language: options.LanguageOption = None,
    ocr: options.OcrOption = None,
    browser: Annotated[bool, typer.Option(help="Open the page, if run from a terminal.")] = True,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Search, watch, label and export on a local page."""
    import uvicorn

    from whenabouts.web.app import create_app
    from whenabouts.web.label_store import LabelStore
    from whenabouts.web.served_videos import ServedVideos

    token = os.environ.get(TOKEN_VARIABLE) or (None if is_loopback(host) else secrets.token_urlsafe(24))
    if token and not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise InputError(f"{TOKEN_VARIABLE} must be at least 16 letters, digits, dashes or dots")
    store, label_store = Store(index), LabelStore(labels)
    if not paths and store.is_empty():
        raise InputError(f"nothing is indexed in {store.folder} yet; name a video or a folder")
    sources = select(store, paths or (), terminal.error)
    if paths and not sources:
        raise typer.Exit(terminal.ERROR)

    with _listen(host, port) as listener:
        trained_with = next(filter(None, (loading.encoder_for(name, encoder) for name in model or ())), encoder)
        frames = loading.load_encoder(trained_with, runtime)
        frames.prepare_for_search()
        frames.encode_text(["ready"])  # or the first search would wait for the model to load
        heard = options.speech_choice(speech, whisper, language)
        served = ServedVideos(sources or Library(store, frames).everything(), store, frames, heard, ocr)
        pipelines = _pipelines(
            store,
            frames,
            model or [],
            enricher or enrich,
            None if heard is not False else False,
            None if ocr is not False else False,
        )
        app = create_app(served, PictureEvidence(lambda: frames, store.catalog), pipelines, label_store, token)
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        link = f"http://{name}:{listener.getsockname()[1]}/" + (f"?token={token}" if token else "")
        print(link, flush=True)
        terminal.note(f"Serving {count(len(served.entries), 'video')}; labels go to {labels}. Ctrl-C stops.")
        if browser and terminal.out.is_terminal and not token:  # other users can read a browser's command line
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        config = uvicorn.Config(
            app, log_config=None, log_level="error", timeout_graceful_shutdown=2, proxy_headers=False, ws="none"
        )
        uvicorn.Server(config).run([listener])


def _pipelines(
    store: Store,
    encoder: Encoder,
    models: list[str],
    enrich: bool | str,
    speech: Literal[False] | None,
    ocr: Literal[False] | None,
) -> dict[str, Pipeline]:
    """They transcribe and read nothing. The server does that in the background, so that no search waits."""
    load = partial(loading.load_pipeline, store, lambda: encoder, speech=speech, ocr=ocr)
    named = {name: load(name) for name in models if name != loading.DEFAULT_MODEL}
    return named | ({"enriching": load(enrich=enrich)} if enrich else {}) | {loading.DEFAULT_MODEL: load()}


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, _PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise InputError(f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}") from error
