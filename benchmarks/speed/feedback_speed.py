"""Ranking again after four verdicts, beside the same search without them, in the server.

python benchmarks/run.py feedback-speed SETS FOLDER [HOURS]

The library is that of `large-library`, with 1,000 hours unless HOURS says otherwise.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import httpx
from support.common import WHENABOUTS, run
from support.made_up_library import SILENT, MadeUpLibrary
from support.results import table

from speed.large_library import queries_of

KEYWORDS = "a dog", "cooking", "a cartoon", "football", "a beach", "the news"
VERDICTS, ROUNDS = 4, 3


def waits(client: httpx.Client, query: str) -> tuple[float, float]:
    """Every other one of the first moments is marked wrong."""
    found = client.get("api/search", params={"q": query, "min_score": 0}).json()["moments"]
    for number, moment in enumerate(found[:VERDICTS]):
        span, action = {end: moment[end] for end in ("start", "end")}, "wrong" if number % 2 else "accept"
        change = {"action": action, "video": moment["video"], "query": query, "span": span}
        client.post("api/labels", json=change).raise_for_status()

    def wait(learns: bool) -> float:
        return (
            client.get("api/search", params={"q": query, "labels": learns}).raise_for_status().elapsed.total_seconds()
        )

    plain, again = zip(*((wait(False), wait(True)) for _ in range(ROUNDS)), strict=True)
    return median(plain), median(again)


def main(sets: Path, folder: Path, hours: int) -> None:
    MadeUpLibrary(sets).build(library := folder / str(hours), hours)
    os.environ["WHENABOUTS_INDEX"] = str(library / SILENT)
    run(*WHENABOUTS, "index", library / "videos")
    with tempfile.TemporaryDirectory() as scratch:
        command = [*WHENABOUTS, "serve", "--port", "0", "--no-browser", "--labels", f"{scratch}/labels.jsonl"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                with closing(httpx.Client(base_url=server.stdout.readline().strip(), timeout=600)) as client:
                    while any(one["state"] != "ready" for one in client.get("api/library").json()["videos"]):
                        time.sleep(2)
                    pairs = [waits(client, query) for query in (*queries_of(sets)[:6], *KEYWORDS)]
            finally:
                server.terminate()
    plain, again = zip(*pairs, strict=True)
    with table("feedback-speed", "Hours", "A search, s", "Ranking again, s", "Ratio: in all, worst") as row:
        ratios = f"{sum(again) / sum(plain):.2f}, {max(b / a for a, b in pairs):.2f}"
        row(f"{hours:,}", f"{median(plain):.2f}", f"{median(again):.2f}", ratios)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 1000)
