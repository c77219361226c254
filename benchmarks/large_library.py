"""Searches libraries of 10, 100 and 1,000 hours, as a command and in the server, and checks them against a full search.

python benchmarks/large_library.py SETS FOLDER [HOURS...]

Each video is six minutes of random stretches of the reels. Every stretch is moved by a random vector, so that it is a
scene like its source and no copy of it. FOLDER needs 3 GB, and what is in it is kept.
"""

import heapq
import json
import os
import subprocess
import sys
import time
from itertools import chain, repeat
from pathlib import Path
from statistics import fmean, median

import httpx
import numpy as np
import psutil
from common import WHENABOUTS, header, row, run, workers

from whenabouts.core.types import Request, Track, unit
from whenabouts.datasets.formats import read_dataset
from whenabouts.grounding.similarity import SimilarityGrounder
from whenabouts.library.library import Library
from whenabouts.library.store import Store
from whenabouts.library.track_file import write_track
from whenabouts.loading import load_encoder

VIDEO_SECONDS, QUERIES, COMMANDS = 360, 20, 5
SCENE_SHIFT, FRAME_NOISE = 0.3, 0.1  # lengths, beside a unit vector


def made_up(reels: list[Track], seed: int) -> Track:
    rng, vectors, lengths = np.random.default_rng(seed), [], []
    while sum(lengths) < VIDEO_SECONDS:
        reel = reels[rng.integers(len(reels))]
        first = rng.integers(len(reel.times) - 1)
        rows = slice(first, first + rng.integers(10, 60))
        noise = unit(rng.standard_normal((len(reel.vectors[rows]) + 1, reel.vectors.shape[1]), np.float32))
        vectors.append(unit(reel.vectors[rows] + SCENE_SHIFT * noise[0] + FRAME_NOISE * noise[1:]))
        lengths += np.diff(reel.edges)[rows].tolist()
    times = np.cumsum([0, *lengths[:-1]])
    kept = times < VIDEO_SECONDS - 0.1
    return Track(times[kept], np.concatenate(vectors)[kept], VIDEO_SECONDS, reels[0].encoder)


def build(reels: list[Track], folder: Path, hours: int) -> None:
    """The files are not videos, so a search that opened one would fail."""
    store, encoder = Store(folder / "index"), load_encoder()
    for number in range(hours * 3600 // VIDEO_SECONDS):
        video = folder / f"videos/{number // 100:03}/{number:05}.mp4"
        if not video.exists():
            video.parent.mkdir(parents=True, exist_ok=True)
            video.write_text(str(number))
            record = store.look_at(video)
            write_track(store.track_path(record, encoder.id), made_up(reels, number), encoder.name)
            store.remember(record)


def best_on(served: Path, queries: list[str]) -> list[list[tuple[float, str, float]]]:
    """For each query, the ten best moments in a folder of videos, with every video grounded."""
    if not (saved := served.parents[1] / f"exhaustive-{served.name}.json").exists():
        encoder, best = load_encoder(), [[] for _ in queries]
        library, grounder = Library(Store(served.parents[1] / "index"), encoder), SimilarityGrounder(encoder)
        for video in library.videos(sorted(served.iterdir()), sys.exit):
            for at, answer in enumerate(grounder.ground(video, Request(tuple(queries)))):
                found = [(one.score, video.path.name, one.start) for one in answer.moments]
                best[at] = heapq.nlargest(10, best[at] + found)
        saved.write_text(json.dumps(best))
    return json.loads(saved.read_text())


def exhaustive(folder: Path, queries: list[str]) -> list[set[tuple[str, float]]]:
    with workers(os.cpu_count() or 1) as pool:
        shelves = list(pool.map(best_on, sorted(folder.glob("videos/*")), repeat(queries)))
    return [{(name, start) for _, name, start in heapq.nlargest(10, chain(*one))} for one in zip(*shelves, strict=True)]


def in_server(queries: list[str]) -> tuple[list[float], list[set[tuple[str, float]]], float]:
    """The waits, the moments, and the memory in use at the end."""
    with subprocess.Popen([*WHENABOUTS, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            client = httpx.Client(base_url=server.stdout.readline().strip(), timeout=600)
            while any(one["state"] != "ready" for one in client.get("api/library").json()["videos"]):
                time.sleep(2)
            names = {one["id"]: one["name"] for one in client.get("api/library").json()["videos"]}
            replies = [client.get("api/search", params={"q": one, "top": 10, "min_score": 0}) for one in queries]
            found = [{(names[one["video"]], one["start"]) for one in reply.json()["moments"]} for reply in replies]
            memory = psutil.Process(server.pid).memory_info().rss / 1e6
            return [reply.elapsed.total_seconds() for reply in replies], found, memory
        finally:
            server.terminate()


def main(sets: Path, root: Path, sizes: list[int]) -> None:
    library = Library(Store(), load_encoder())
    reels = [library.video(path).track() for path in sorted(sets.glob("reels*/*.mp4"))]
    present, temporal = (
        [one.query for one in read_dataset(sets / name / "labels.jsonl").rows] for name in ("reels", "order")
    )
    absent = [one.query for one in read_dataset(sets / "charades/labels.jsonl").rows]
    queries = present[::25] + absent[::20][:4] + temporal[::31][:4]
    assert len(queries) == QUERIES

    server, command = "Server: median, worst", "Command: median, worst"
    header("Hours", server, command, "MB: server, command", "Top ten shared, %", "MB an hour", "`index`, unchanged")
    for hours in sizes:
        build(reels, folder := root / str(hours), hours)
        os.environ["WHENABOUTS_INDEX"] = str(folder / "index")
        run(*WHENABOUTS, "index", folder / "videos")
        truths, check = exhaustive(folder, queries), run(*WHENABOUTS, "index", folder / "videos")
        finds = [run(*WHENABOUTS, "find", one, "--min-score", 0) for one in queries[:: QUERIES // COMMANDS]]
        waits, found, memory = in_server(queries)
        stored = [*folder.glob("index/*/*"), Library(Store(), load_encoder()).catalog.path]
        row(
            f"{hours:,}",
            *(f"{median(times):.2f} s, {max(times):.2f} s" for times in (waits, [one.seconds for one in finds])),
            f"{memory:.0f}, {max(one.megabytes for one in finds):.0f}",
            fmean(10 * len(truth & ours) for truth, ours in zip(truths, found, strict=True)),
            f"{sum(file.stat().st_size for file in stored) / 1e6 / hours:.2f}",
            f"{check.seconds:.1f} s",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), list(map(int, sys.argv[3:])) or [10, 100, 1000])
