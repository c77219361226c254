"""What `find` shows of a folder of short clips, at its default least score.

python benchmarks/run.py clip-library SETS/library
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from support.results import table

import whenabouts
from whenabouts.core.types import unit
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.store.store import Store

COLUMNS = "Right clip first", "Right clip shown", "Wrong clips shown", "Absent rejected"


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


def rows_of(folder: Path) -> list[dict]:
    return list(map(json.loads, (folder / "labels.jsonl").read_text().splitlines()))


def main(folder: Path) -> None:
    encoder, paths = load_encoder(), sorted(folder.glob("*.mp4"))
    with table("clip-library", "Method", *COLUMNS) as row:
        row("Whenabouts", *figures(folder, partial(whenabouts.find, paths=folder)))
        library, present = Library(Store(), encoder), [one for one in rows_of(folder) if one["video"]]
        means = np.stack([unit(library.video(path).track().vectors.mean(axis=0)) for path in paths])
        nearest = (encoder.encode_text([one["query"] for one in present]) @ means.T).argmax(axis=1)
        first = 100 * np.mean([paths[at].name == one["video"] for at, one in zip(nearest, present, strict=True)])
        row("The cosine to each clip's mean vector", first, "", "", "")
        row("Blind: one clip at random", 100 / len(paths), 100 / len(paths), 1 - 1 / len(paths), 0.0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
