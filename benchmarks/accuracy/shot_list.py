"""Shot lists of twenty captions over a folder of clips, beside twenty separate searches.

python benchmarks/run.py shot-list SETS/library
"""

import random
import sys
from pathlib import Path

import numpy as np
from support.results import table

import whenabouts
from accuracy.clip_library import cosines, rows_of

LINES = 20


def main(folder: Path) -> None:
    rows, names = [row for row in rows_of(folder) if row["video"]], [path.name for path in sorted(folder.glob("*.mp4"))]
    random.Random(0).shuffle(rows)
    lists = [rows[first : first + LINES] for first in range(0, len(rows), LINES)]
    columns = "Right, of 20", "By separate searches", "Lists with fewer right", "Plain cosine", "Blind"
    plain = LINES * np.mean([names[cosines(one["query"], folder).argmax()] == one["video"] for one in rows])
    with table("shot-list", "Least score", *columns) as row:
        for least in (0.2, 0):
            counts = []
            for lines in lists:
                cut = whenabouts.align([one["query"] for one in lines], folder, min_score=least)
                apart = [
                    next(iter(whenabouts.find(one["query"], folder, top=1, min_score=least)), None) for one in lines
                ]
                counts.append([right_in(lines, matches) for matches in (cut, apart)])
            fewer = f"{sum(ours < theirs for ours, theirs in counts)} of {len(lists)}"
            row(f"{least:g}", *np.mean(counts, axis=0).tolist(), fewer, float(plain), LINES / len(names))


def right_in(lines: list[dict], matches: list[whenabouts.Match | None]) -> int:
    return sum(bool(match) and match.video.name == line["video"] for line, match in zip(lines, matches, strict=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
