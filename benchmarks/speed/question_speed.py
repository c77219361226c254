"""What a question adds to a search: the whole command, and a server with a month of one camera.

python benchmarks/run.py question-speed ROOM_VIDEO MONTH_FOLDER

MONTH_FOLDER is the one that `camera-month` has filled.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL
from subprocess import run as run_command

from support.common import WHENABOUTS
from support.results import table

from speed.server import serving

RUNS = 5  # the quickest counts
OF_A_VIDEO = {
    "did anyone come in?": "someone comes in",
    "when was the last time someone was here?": "a person",
    "how many people came in after 16:59?": "someone comes in",
    "did anyone come in on 26 September 2017?": "someone comes in",
}
OF_A_MONTH = {
    "did anyone come in?": "someone comes in",
    "when was the last time someone was here?": "a person",
    "how many people came in on 2026-03-10?": "someone comes in",
    "how many people came in?": "someone comes in",
}


def quickest(work: Callable[[str], object], query: str) -> float:
    waits: list[float] = []
    while len(waits) < RUNS and sum(waits) < 20:
        started = time.perf_counter()
        work(query)
        waits.append(time.perf_counter() - started)
    return min(waits)


def main(video: Path, month: Path) -> None:
    def command(query: str) -> None:
        run_command([*WHENABOUTS, "find", query, video], stdout=DEVNULL, stderr=DEVNULL, check=True)

    with table("question-speed", "Asked of", "Question", "Seconds", "A plain search, s") as row:
        for question, plain in OF_A_VIDEO.items():
            row("One video, by the command", question, *(f"{quickest(command, one):.2f}" for one in (question, plain)))
        with serving([month / "videos"], month, len(list((month / "videos").iterdir()))) as client:

            def request(query: str) -> None:
                client.get("/api/search", params={"q": query, "top": 10}, timeout=3600).raise_for_status()

            for question, plain in OF_A_MONTH.items():
                row(
                    "720 hours, on the server",
                    question,
                    *(f"{quickest(request, one):.2f}" for one in (question, plain)),
                )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
