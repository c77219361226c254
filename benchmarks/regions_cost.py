"""What regions add to indexing, against a commit that has none.

python benchmarks/regions_cost.py SETS FOLDER
"""

import os
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

from common import WHENABOUTS, run, source_of
from results import table

import whenabouts

BEFORE = "12efe8a"


def main(sets: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    inputs = {"`cameras`": [sets / "cameras"]}
    earlier = {"PYTHONPATH": source_of(BEFORE, folder)}
    with table("regions-cost", "Input", "Seconds", f"At {BEFORE}", "Ratio", "Tracks, MB an hour") as row:
        for number, (name, paths) in enumerate(inputs.items()):
            seconds, indexes = [], [folder / f"{when}-{number}" for when in ("now", "before")]
            for index, variables in zip(indexes, ({}, earlier), strict=True):
                shutil.rmtree(index, ignore_errors=True)
                with patch.dict(os.environ, variables):
                    seconds.append(run(*WHENABOUTS, "index", *paths, "--index", index).seconds)
            hours = sum(one.duration for one in whenabouts.index(paths, index_dir=indexes[0])) / 3600
            megabytes = sum(file.stat().st_size for file in (indexes[0] / "tracks").iterdir()) / 1e6
            row(name, *map(round, seconds), f"{seconds[0] / seconds[1]:.2f}", megabytes / hours)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
