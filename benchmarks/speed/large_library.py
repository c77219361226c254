"""Searches large made-up libraries, in the server and as a command, and checks the answers against a full search.

python benchmarks/run.py large-library SETS FOLDER [HOURS...] [--silent]

FOLDER needs 5 GB for the default 10, 100 and 1,000 hours, and what is in it is kept. With `--silent`, the
libraries that have transcripts are left out.
"""

import argparse
import heapq
import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

import httpx
import psutil
from support.common import PROJECT, WHENABOUTS, run, workers
from support.made_up_library import SILENT, SPOKEN, MadeUpLibrary
from support.results import table

from whenabouts.combining.sentences import Witness, event_moments, is_across_sources, related_moments
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.query.parsing import parse_query
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.sources.seen.evidence import PictureEvidence
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.speech.source import SpeechSource
from whenabouts.store.store import Store

COMMANDS = 5
TIMES = "Server, s: median, worst", "Command, s: median, worst", "Memory, MB: server, command", "Top ten right, %"
COSTS = "Index and catalog, MB an hour", "`index`, nothing new, s", "Adding a video, s", "MB written for it"

TopTen = set[tuple[str, float]]  # each moment's video and start


def queries_of(sets: Path) -> list[str]:
    """Twelve that are present, four that are absent, and four with a temporal word."""
    present, absent, temporal = (
        [row.query for row in read_dataset(sets / name / "labels.jsonl").rows]
        for name in ("reels", "charades", "order")
    )
    return present[::25] + absent[::20][:4] + temporal[::31][:4]


def best_in(videos: Path, queries: list[str], searched: Searched, index: str) -> list[list[tuple[float, str, float]]]:
    """For each query, the ten best moments in a folder of videos, with no prefilter."""
    store, best = Store(videos.parents[1] / index), [[] for _ in queries]
    grounder, speech = SimilarityGrounder(load_encoder()), SpeechSource(store)
    for video in Library(store, load_encoder()).videos(sorted(videos.iterdir()), sys.exit):
        for at, query in enumerate(map(parse_query, queries)):
            is_full = index == SILENT and len(best[at]) == 10
            if is_full and grounder.upper_bound(video, query, None, searched) < best[at][-1][0]:
                continue
            said = Witness(partial(speech.moments, video, region=None), partial(speech.answers_alone, video))
            witnesses = [said] if index == SPOKEN else []
            combined = related_moments if is_across_sources(query, witnesses) else event_moments
            moments = combined(query, partial(grounder.moments, video, searched=searched), witnesses)
            found = [(one.score, video.path.name, one.start) for one in moments]
            best[at] = heapq.nlargest(10, best[at] + found, key=lambda one: one[0])
    return best


def exhaustive(folder: Path, index: str, queries: list[str]) -> list[TopTen]:
    store = Store(folder / index)
    videos = list(Library(store, load_encoder()).videos(sorted(folder.glob("videos/*/*")), sys.exit))
    searched = PictureEvidence(load_encoder, store.catalog).among(videos).searched
    with workers(os.cpu_count() or 1) as pool:
        search = partial(best_in, queries=queries, searched=searched, index=index)
        parts = list(pool.map(search, sorted(folder.glob("videos/*"))))
    best = (heapq.nlargest(10, chain(*one), key=lambda one: one[0]) for one in zip(*parts, strict=True))
    return [{(name, start) for _, name, start in moments} for moments in best]


def in_server(queries: list[str]) -> tuple[list[float], list[TopTen], float]:
    """The waits, the moments, and the memory in use at the end."""
    command = [*WHENABOUTS, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with closing(httpx.Client(base_url=server.stdout.readline().strip(), timeout=600)) as client:
                while any(one["state"] != "ready" for one in client.get("api/library").json()["videos"]):
                    time.sleep(2)
                names = {one["id"]: one["name"] for one in client.get("api/library").json()["videos"]}
                replies = [client.get("api/search", params={"q": one, "top": 10, "min_score": 0}) for one in queries]
            found = [{(names[one["video"]], one["start"]) for one in reply.json()["moments"]} for reply in replies]
            memory = psutil.Process(server.pid).memory_info().rss / 1e6
            return [reply.elapsed.total_seconds() for reply in replies], found, memory
        finally:
            server.terminate()


def search_figures(folder: Path, index: str, queries: list[str], truths: list[TopTen]) -> list[str]:
    with patch.dict(os.environ, WHENABOUTS_INDEX=str(folder / index)):
        run(*WHENABOUTS, "index", folder / "videos")
        finds = [run(*WHENABOUTS, "find", one, "--min-score", 0) for one in queries[:: len(queries) // COMMANDS]]
        waits, found, memory = in_server(queries)
    return [
        *(f"{median(times):.2f}, {max(times):.2f}" for times in (waits, [one.seconds for one in finds])),
        f"{memory:.0f}, {max(one.megabytes for one in finds):.0f}",
        f"{fmean(10 * len(truth & ours) for truth, ours in zip(truths, found, strict=True)):.1f}",
    ]


def upkeep_figures(folder: Path, hours: int) -> list[str]:
    """What is written for a new video counts the first search after it too."""
    new, store = PROJECT / "examples/sample.mp4", Store(folder / SILENT)
    with patch.dict(os.environ, WHENABOUTS_INDEX=str(store.folder)):
        unchanged = run(*WHENABOUTS, "index", folder / "videos")
        adding, search = run(*WHENABOUTS, "index", new), run(*WHENABOUTS, "find", "a cat", "--min-score", 0)
        run(*WHENABOUTS, "prune", "--now", new)
    size = sum(file.stat().st_size for file in [*store.folder.glob("*/*"), store.catalog.path]) / 1e6 / hours
    return [
        f"{size:.2f}",
        *(f"{one:.1f}" for one in (unchanged.seconds, adding.seconds, adding.written + search.written)),
    ]


def main(sets: Path, folder: Path, sizes: list[int], silent: bool) -> None:
    queries, made_up = queries_of(sets), MadeUpLibrary(sets)
    for hours in sizes:
        made_up.build(folder / str(hours), hours)
    with (
        table("large-library", "Hours", "Transcripts", *TIMES) as search_row,
        table("large-library-upkeep", "Hours", *COSTS) as upkeep_row,
    ):
        for hours in sizes:
            library = folder / str(hours)
            for index, title in [(SILENT, "None"), (SPOKEN, "Every video")][: 1 if silent else 2]:
                truths = exhaustive(library, index, queries)
                search_row(f"{hours:,}", title, *search_figures(library, index, queries, truths))
            upkeep_row(f"{hours:,}", *upkeep_figures(library, hours))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", nargs="*", type=int, default=[10, 100, 1000])
    parser.add_argument("--silent", action="store_true")
    main(**vars(parser.parse_args()))
