"""The server's answers with a month of one camera indexed.

python benchmarks/run.py camera-month SETS FOLDER [HOURS]

The month is made up: the objects of `shop-front`, repeated with noise, with as much idle time between. Ten of its files
also have a stranger from another camera. Its files are not videos. FOLDER keeps them, in about 1.5 GB.
"""

import sys
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from support.results import table

from speed.server import serving
from whenabouts.core.types import Span, Track, unit
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.store.store import Store
from whenabouts.store.track_file import write_track
from whenabouts.store.track_parts import between, joined, shifted

FILE_SECONDS, REPEATS, STRANGERS = 600, 2, 10
SHIFT, NOISE = 0.15, 0.1  # lengths, beside a unit vector: for each object, and for each picture
STRANGER = "a man in a purple T-shirt"
QUERIES = {
    '"a person"': ["a person", "someone", "people"],
    "An event": ["someone comes in", "someone leaves to the right", "a person walks", "someone falls", "a dog"],
    "A description": ["a man in a red top", "a woman in a white coat", "a person with an umbrella", STRANGER],
}


def noisy(track: Track, rng: np.random.Generator) -> Track:
    def noise(count: int) -> np.ndarray:
        return unit(rng.standard_normal((count, track.vectors.shape[1]), np.float32))

    objects, shown = track.objects, track.objects.sightings[track.objects.sightings["vector"] >= 0]
    vectors = objects.vectors + NOISE * noise(len(objects.vectors))
    vectors[shown["vector"]] += SHIFT * noise(shown["object"].max() + 1)[shown["object"]]
    frames = unit(track.vectors + NOISE * noise(len(track.times)))
    return replace(track, vectors=frames, objects=replace(objects, vectors=unit(vectors)))


def made_up(camera: Track, stranger: Track | None, rng: np.random.Generator) -> Track:
    starts = np.arange(REPEATS) * FILE_SECONDS / REPEATS
    parts = [shifted(noisy(camera, rng), start) for start in starts]
    parts += [shifted(noisy(stranger, rng), FILE_SECONDS - 60)] if stranger else []
    return replace(joined(*parts), duration=FILE_SECONDS, resume=None)


def build(sets: Path, folder: Path, hours: int) -> set[str]:
    """Gives the names of the files with the stranger."""
    encoder, store, count = load_encoder(), Store(folder / "index"), hours * 3600 // FILE_SECONDS
    camera, other = (
        Library(Store(), encoder).video(sets / f"cameras/{one}.mp4").track() for one in ("shop-front", "truck-side")
    )
    visited, stranger = np.random.default_rng(0).choice(count, STRANGERS, replace=False), between(other, Span(0, 6))
    names = [f"{datetime(2026, 3, 1) + timedelta(seconds=at * FILE_SECONDS):%Y%m%d_%H%M%S}.mp4" for at in range(count)]
    (folder / "videos").mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        if not (video := folder / "videos" / name).exists():
            video.write_text(name)
            track = made_up(camera, stranger if number in visited else None, np.random.default_rng(number))
            write_track(store.track_path(record := store.look_at(video), encoder.id), track, encoder.name)
            store.remember(record)
    return {names[at] for at in visited}


def main(sets: Path, folder: Path, hours: int = 720) -> None:
    visited, files = build(sets, folder, hours), hours * 3600 // FILE_SECONDS
    columns = f"In {hours} hours", "Median, s", "Slowest, s", "Strangers found, of ten", "The server's memory, MB"
    with table("camera-month", *columns) as row, serving([folder / "videos"], folder, files) as client:
        names = {video["id"]: video["name"] for video in client.get("/api/library").json()["videos"]}
        client.get("/api/search", params={"q": "a cat on a chair"}, timeout=3600)  # the catalog is made once
        (server,) = (one for one in psutil.Process().children() if "serve" in one.cmdline())
        for kind, queries in QUERIES.items():
            waits, most, found = [], 0, ""
            for query in queries:
                started = time.perf_counter()
                reply = client.get("/api/search", params={"q": query, "top": STRANGERS}, timeout=600).raise_for_status()
                waits.append(time.perf_counter() - started)
                most = max(most, server.memory_info().rss)
                if query == STRANGER:
                    found = len(visited & {names[one["video"]] for one in reply.json()["moments"]})
                print(f"{query}: {waits[-1]:.2f} s, {len(reply.json()['moments'])} moments", file=sys.stderr)
            row(kind, f"{median(waits):.2f}", f"{max(waits):.2f}", found, round(most / 1e6))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
