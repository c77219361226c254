"""How long the server takes to search a camera's many files, with and without a filter on time.

python benchmarks/run.py long-recordings SETS FOLDER room.mp4

Each library is links to a few files, under the names that a recorder would give them.
"""

import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
from accuracy.split_recordings import FILE_SECONDS, split
from support.common import WHENABOUTS, run
from support.made_up_library import SILENT, VIDEO_SECONDS, MadeUpLibrary
from support.results import table

from whenabouts.research.datasets.formats import read_dataset

START = datetime(2026, 3, 1)
CAMERA_QUERIES = "a person", "a blonde woman dressed in black", "when did someone come in?", "a dog", "an empty room"


def linked(files: Iterable[Path], folder: Path, seconds: int, is_joined: bool) -> Path:
    """All have times in their names, or they would count as copies. With gaps, they are not joined."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        name = f"{START + timedelta(seconds=number * seconds * (1 if is_joined else 2)):%Y%m%d_%H%M%S}"
        if not (link := folder / f"{name}.mp4").exists():
            link.hardlink_to(file)
    return folder


def waits(videos: Path, index: Path, queries: Iterable[str], is_joined: bool) -> list[str]:
    """The median for all of it, and for one hour."""
    run(*WHENABOUTS, "index", videos, "--index", index)
    command = [*WHENABOUTS, "serve", videos, "--index", index, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with closing(httpx.Client(base_url=server.stdout.readline().strip(), timeout=600)) as client:
                while any(one["state"] != "ready" for one in client.get("api/library").json()["videos"]):
                    time.sleep(2)

                def wait(**filters: str) -> str:
                    replies = [client.get("api/search", params={"q": one} | filters) for one in queries]
                    return f"{median(one.raise_for_status().elapsed.total_seconds() for one in replies):.2f}"

                return [wait(), wait(since="2026-03-01T02:00", until="2026-03-01T03:00") if is_joined else ""]
        finally:
            server.terminate()


def main(sets: Path, folder: Path, camera: Path) -> None:
    MadeUpLibrary(sets).build(folder, 1000)
    captions = [row.query for row in read_dataset(sets / "reels/labels.jsonl").rows][::25]
    halves = list(split(camera, folder, False))[:-1]
    libraries = {
        "1,000 hours, not fixed": (sorted(folder.glob("videos/*/*")), VIDEO_SECONDS, captions),
        "24 hours, fixed": (list(islice(cycle(halves), 24 * 3600 // FILE_SECONDS)), FILE_SECONDS, CAMERA_QUERIES),
    }
    folders = {  # all first, since a new link changes a file's times
        (name, is_joined): linked(files, folder / f"links-{seconds}-{is_joined}", seconds, is_joined)
        for name, (files, seconds, _) in libraries.items()
        for is_joined in (False, True)
    }
    with table("long-recordings", "Library", "Files", "Searched as", "All of it, s", "One hour of it, s") as row:
        for (name, is_joined), videos in folders.items():
            how, queries = "One recording" if is_joined else "Each file alone", libraries[name][2]
            row(name, f"{len(libraries[name][0]):,}", how, *waits(videos, folder / SILENT, queries, is_joined))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
