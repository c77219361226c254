"""How reading and saving labels grow with their number.

python benchmarks/labels.py
"""

import json
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from common import WHENABOUTS, run
from results import table
from server import serving

SAMPLE = Path(__file__).parents[1] / "examples/sample.mp4"


def inspect_seconds(count: int, scratch: Path) -> float:
    """Every row has the same video and query, which is the worst case."""
    rows = (f"a.mp4,a cat,{number},{number + 1}\n" for number in range(count))
    (scratch / "labels.csv").write_text("video,query,start,end\n" + "".join(rows))
    return run(*WHENABOUTS, "inspect", scratch / "labels.csv").seconds


def accept_milliseconds(count: int, scratch: Path) -> float:
    rows = ({"video": SAMPLE.name, "query": f"event {number}", "spans": [[1, 2]]} for number in range(count))
    (scratch / "labels.jsonl").write_text("".join(json.dumps(one) + "\n" for one in rows))
    with serving([Path(shutil.copy(SAMPLE, scratch))], scratch, ready=1) as client:
        video = client.get("/api/library").json()["videos"][0]["id"]
        return median(accept(client, video, f"new {number}") for number in range(5))


def accept(client: httpx.Client, video: str, query: str) -> float:
    change = {"action": "accept", "video": video, "query": query, "span": {"start": 3, "end": 4}}
    started = time.perf_counter()
    client.post("/api/labels", json=change).raise_for_status()
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    with table("labels", "Labels", "`inspect`, s", "An accept, ms") as row:
        for count in (10_000, 30_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                row(f"{count:,}", inspect_seconds(count, Path(folder)), round(accept_milliseconds(count, Path(folder))))
