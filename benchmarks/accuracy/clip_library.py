"""What `find` shows of a folder of short clips for captions and for keywords, at its default least score.

python benchmarks/run.py clip-library SETS/library
"""

import json
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import compress
from pathlib import Path
from statistics import fmean

import numpy as np
from support.results import table

import whenabouts
from whenabouts.core.types import unit
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.store.store import Store

COLUMNS = "Right clip first", "Right clip shown", "Wrong clips shown", "Absent rejected"
KEYWORD_COLUMNS = "F1", "F1 with an exclusion", "Absent rejected", 'Rejected "with no people"'
PLAIN = "The cosine to each clip's mean vector"


def figures(folder: Path, find: Callable[..., list[whenabouts.Match]]) -> list[float]:
    present, rejected = [], []
    for row in rows_of(folder):
        shown = [one.video.name for one in find(row["query"], top=50)]
        if not row["video"]:
            rejected.append(not shown)
            continue
        first = shown[0] if shown else find(row["query"], top=1, min_score=0)[0].video.name
        present.append((100 * (first == row["video"]), 100 * (row["video"] in shown), len(set(shown) - {row["video"]})))
    return [*np.mean(present, axis=0), 100 * np.mean(rejected)]


def keyword_figures(folder: Path, find: Callable[[str, str | None], Iterable[str]]) -> list[float]:
    """`find` gives the clips that are shown for a query, without a thing. A doubtful clip counts neither way."""

    def f1(row: dict, query: str, without: str | None = None) -> float:
        shown, truth = set(find(query, without)) - set(row["doubtful"]), set(row["videos"])
        return 2 * len(shown & truth) / (len(shown) + len(truth)) if truth else float(not shown)

    def unrelated(at: int) -> str:
        """The next thing that none of its clips shows."""
        others, own = present[at + 1 :] + present[:at], set(present[at]["videos"])
        return next(one["query"] for one in others if own.isdisjoint(one["videos"] + one["doubtful"]))

    rows = rows_of(folder, "keywords.jsonl")
    present, absent = ([row for row in rows if bool(row["videos"]) == wanted] for wanted in (True, False))
    return [
        100 * fmean(f1(row, row["query"]) for row in present),
        100 * fmean(f1(row, row["query"], unrelated(at)) for at, row in enumerate(present)),
        100 * fmean(f1(row, row["query"]) for row in absent),
        100 * fmean(f1(row, f"{row['query']} with no people") for row in absent),
    ]


def keyword_rows(folder: Path) -> dict[str, list[float]]:
    """The plain cosine has the one threshold that is best for these very queries, and ignores what is left out."""
    names = [path.name for path in sorted(folder.glob("*.mp4"))]

    def ours(query: str, without: str | None) -> Iterable[str]:
        return (one.video.name for one in whenabouts.find(query, folder, top=60, without=without or ()))

    def above(least: float) -> list[float]:
        return keyword_figures(folder, lambda query, _: compress(names, cosines(query, folder) >= least))

    return {
        "Whenabouts": keyword_figures(folder, ours),
        PLAIN: max(map(above, np.linspace(0, 0.3, 61)), key=lambda one: one[0]),
        "Blind: every clip": keyword_figures(folder, lambda *_: names),
    }


def rows_of(folder: Path, name: str = "labels.jsonl") -> list[dict]:
    return list(map(json.loads, (folder / name).read_text().splitlines()))


def cosines(query: str, folder: Path) -> np.ndarray:
    """To each clip's mean vector, in the order of their names."""
    return _mean_vectors(folder) @ load_encoder().encode_text([query])[0]


def first_by_cosine(folder: Path) -> float:
    paths, present = sorted(folder.glob("*.mp4")), [row for row in rows_of(folder) if row["video"]]
    return 100 * fmean(paths[cosines(row["query"], folder).argmax()].name == row["video"] for row in present)


@cache
def _mean_vectors(folder: Path) -> np.ndarray:
    library = Library(Store(), load_encoder())
    return np.stack([unit(library.video(path).track().vectors.mean(axis=0)) for path in sorted(folder.glob("*.mp4"))])


def main(folder: Path) -> None:
    clips = len(list(folder.glob("*.mp4")))
    with table("clip-library", "Captions", *COLUMNS) as row:
        row("Whenabouts", *figures(folder, partial(whenabouts.find, paths=folder)))
        row(PLAIN, first_by_cosine(folder), "", "", "")
        row("Blind: one clip at random", 100 / clips, 100 / clips, 1 - 1 / clips, 0.0)
    with table("keywords", "A word or two", *KEYWORD_COLUMNS) as row:
        for method, own in keyword_rows(folder).items():
            row(method, *own)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
