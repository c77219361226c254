"""An owner's questions, beside two baselines.

python benchmarks/run.py questions questions.jsonl
"""

import os
import sys
import time
from pathlib import Path
from statistics import fmean

from support.camera_labels import camera_scores, read_rows
from support.peers import SlidingWindow
from support.results import table

import whenabouts
from accuracy.cameras import found, whole_video
from whenabouts.loading import load_encoder


def answered(row: dict) -> list[whenabouts.Match]:
    return whenabouts.find(row["query"], row["path"], top=None if row["kind"] == "tally" else 30)


def main(labels: Path) -> None:
    os.environ["TZ"] = "UTC"  # of the clock times in the questions
    time.tzset()
    window = SlidingWindow(load_encoder())
    methods = {
        "Whenabouts": answered,
        "The plain cosine, in a 10 s window": lambda row: found(row, model=window, min_score=0, literal=True)[:1],
        "Blind: the whole video": whole_video,
    }
    with table("questions", "Method", "F1", "Counts", "Absent rejected") as add:
        for name, method in methods.items():
            scores = camera_scores([(row, method(row)) for row in read_rows(labels)])
            add(name, *(100 * fmean(scores[kind]) for kind in ("present", "tally", "absent")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
