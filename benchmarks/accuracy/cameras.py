"""What `find` shows of fixed cameras, at its default least score.

python benchmarks/run.py cameras SETS/cameras/labels.jsonl camera-labels.jsonl
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from support.camera_labels import KINDS, f1, kinds_of, read_rows, set_name
from support.peers import SlidingWindow
from support.results import table

import whenabouts
from whenabouts import Match, Moment, Span
from whenabouts.loading import load_encoder


def scores(labels: Path, answer: Callable[[dict], list[Moment]]) -> list[float]:
    """For each of `KINDS`, in percent."""
    by_kind = defaultdict(list)
    for row in read_rows(labels):
        score = f1(answer(row), row["spans"])
        for kind in kinds_of(row):
            by_kind[kind].append(100 * score)
    return [fmean(by_kind[kind]) for kind in KINDS]


def found(row: dict, **options: object) -> list[Match]:
    return whenabouts.find(row["query"], row["path"], top=30, **options)


def whole_video(row: dict) -> list[Moment]:
    return [Moment(Span(0, whenabouts.index(row["path"])[0].duration), 1)]


def main(labels: list[Path]) -> None:
    window = SlidingWindow(load_encoder())
    methods = {
        "Whenabouts": found,
        "The plain cosine, in a 10 s window": lambda row: found(row, model=window, min_score=0)[:1],
        "Blind: the whole video": whole_video,
    }
    with table("cameras", "Set", "Method", *KINDS.values()) as row:
        for path in labels:
            for name, method in methods.items():
                row(set_name(path), name, *scores(path, method))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
