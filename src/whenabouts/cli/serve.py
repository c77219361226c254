import os
import re
import secrets
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from whenabouts import loading
from whenabouts.cli import options, terminal
from whenabouts.cli.help_page import MODELS
from whenabouts.cli.served import check_paths, load_pipelines
from whenabouts.core.errors import InputError
from whenabouts.core.hosts import is_loopback, reachable_names
from whenabouts.core.wording import count
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store

TOKEN_VARIABLE = "WHENABOUTS_TOKEN"

_PORT = 8765


def run(
    paths: options.PathsArgument = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="The port to listen on.", show_default=f"{_PORT}, or any free one"
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
    ] = "127.0.0.1",
    labels: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where right and wrong moments are saved.")
    ] = options.DEFAULT_LABELS,
    collection: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="Where collected moments are kept.", show_default="in the index"
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="Offer this grounder too, as in find. Repeatable.", rich_help_panel=MODELS),
    ] = None,
    enrich: options.EnrichOption = False,
    enricher: options.EnricherOption = None,
    *,
    asked: Options,
    photos: options.PhotosOption = None,
    browser: Annotated[bool, typer.Option(help="Open the page, if run from a terminal.")] = True,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Search, watch, label and export on a local page."""
    import uvicorn

    from whenabouts.labels.label_store import LabelStore
    from whenabouts.web.app import create_app
    from whenabouts.web.served_videos import ServedVideos

    token = os.environ.get(TOKEN_VARIABLE) or (None if is_loopback(host) else secrets.token_urlsafe(24))
    if token and not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise InputError(f"{TOKEN_VARIABLE} must be at least 16 letters, digits, dashes or dots")
    store, label_store = Store(index), LabelStore(labels)
    check_paths(store, paths)
    terminal.show_log(once=True)

    with _listen(host, port) as listener:
        trained_with = next(filter(None, (loading.encoder_for(name, encoder) for name in model or ())), encoder)
        frames = loading.load_encoder(trained_with, runtime)
        frames.prepare_for_search()
        frames.encode_text(["ready"])  # or the first search would wait for the model to load
        served = ServedVideos(paths or (), store, frames, asked, photos=photos)
        pipelines = load_pipelines(store, frames, model or [], enricher or enrich, asked)
        app = create_app(served, pipelines, label_store, token, collection)
        ending = f":{listener.getsockname()[1]}/" + (f"?token={token}" if token else "")
        links = [f"http://{name}{ending}" for name in reachable_names(host)]
        print(*links, sep="\n", flush=True)
        terminal.note(f"Serving {count(len(served.entries), 'video')}; labels go to {labels}. Ctrl-C stops.")
        if browser and terminal.out.is_terminal and not token:  # other users can read a browser's command line
            threading.Thread(target=webbrowser.open, args=links[:1], daemon=True).start()
        config = uvicorn.Config(
            app, log_config=None, log_level="error", timeout_graceful_shutdown=2, proxy_headers=False, ws="none"
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, _PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise InputError(f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}") from error
