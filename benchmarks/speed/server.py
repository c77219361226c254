"""The server's answers with an hour indexed: one client's wait, and then eight clients at once while it indexes.

python benchmarks/run.py server SETS
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from support.common import WHENABOUTS, run
from support.results import table

from whenabouts.store.store import Store


@contextmanager
def serving(videos: list[Path], scratch: Path, ready: int) -> Iterator[httpx.Client]:
    options = ["--port", "0", "--index", scratch / "index", "--labels", scratch / "labels.jsonl"]
    with subprocess.Popen([*WHENABOUTS, "serve", *videos, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().strip(), timeout=60, trust_env=False) as client:
                while states(client).count("ready") < ready:
                    time.sleep(0.1)
                yield client
        finally:
            server.terminate()


def states(client: httpx.Client) -> list[str]:
    return [video["state"] for video in client.get("/api/library").json()["videos"]]


def search(client: httpx.Client, query: str) -> tuple[float, bool]:
    started = time.perf_counter()
    reply = client.get("/api/search", params={"q": query})
    return 1000 * (time.perf_counter() - started), reply.is_error or bool(reply.json()["problems"])


def figures(searches: list[tuple[float, bool]]) -> list[object]:
    waits, errors = zip(*searches, strict=True)
    return [len(waits), *(f"{wait:,.0f}" for wait in np.percentile(waits, [50, 95])), sum(errors)]


def main(sets: Path, scratch: Path) -> None:
    hour = [*sorted(sets.glob("reels/*.mp4")), *sorted(sets.glob("reels-train/*.mp4"))[:2]]
    run(*WHENABOUTS, "index", *hour)
    shutil.copytree(Store(None).folder, scratch / "index")
    labels = (sets / "reels/labels.jsonl").read_text().splitlines()
    queries = list(dict.fromkeys(json.loads(line)["query"] for line in labels))[:160]

    with table("server", "Clients", "Searches", "Median, ms", "95th percentile", "Errors") as row:
        with serving(hour, scratch, len(hour)) as client:
            row("One", *figures([search(client, query) for query in queries]))

        new = [scratch / f"new-{video.name}" for video in hour]
        for video, copy in zip(hour, new, strict=True):
            copy.write_bytes(video.read_bytes() + bytes(8))  # other content, so that it is indexed
        with serving([*hour, *new], scratch, len(hour)) as client, ThreadPoolExecutor(8) as pool:
            row("Eight, during indexing", *figures(list(pool.map(partial(search, client), queries))))
            assert set(states(client)) > {"ready"}, "indexing ended before the searches did"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
