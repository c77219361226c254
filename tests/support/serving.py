"""Runs a server on loopback, in a thread of the test's process."""

import socket
import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from whenabouts.labels.label_store import LabelStore
from whenabouts.loading import load_pipeline
from whenabouts.store.store import Store
from whenabouts.web.app import create_app
from whenabouts.web.served_videos import ServedVideos


@contextmanager
def listening(app, port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
        # Configuring logging closes every handler, and the one that TensorBoard brings would close pytest's capture.
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serving(videos, folder, encoder, grounders=(), token=None, speech=None, port=0, photos=None, **options):
    """Gives a client. The index and `labels.jsonl` are in `folder`."""
    store, label_store = Store(folder / "index"), LabelStore(folder / "labels.jsonl")
    served = ServedVideos(videos, store, encoder, {"speech": speech, **options}, photos=photos)
    models = dict(grounders) | {"default": None}
    pipelines = {name: load_pipeline(store, lambda: encoder, model) for name, model in models.items()}
    app = create_app(served, pipelines, label_store, token)
    with listening(app, port) as address, httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        yield client


def eventually(read):
    """What `read` gives, once that is true."""
    for _ in range(1200):
        if value := read():
            return value
        time.sleep(0.05)
    raise TimeoutError


def wait_until_indexed(client):
    """Gives the videos by name."""
    for _ in range(3000):
        videos = client.get("/api/library").json()["videos"]
        if all(video["state"] in ("ready", "failed") for video in videos):
            return {video["title"]: video for video in videos}
        time.sleep(0.1)
    raise TimeoutError
