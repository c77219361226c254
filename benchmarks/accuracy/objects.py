"""Numbers, comings and goings, and actions before a fixed camera, beside the plain cosine and a blind guess.

python benchmarks/run.py objects SETS
"""

import sys
from pathlib import Path

from support.results import table

from accuracy.sets import COLUMNS, SCORERS


def main(sets: Path) -> None:
    with table("objects", *COLUMNS) as row:
        for name in ("pedestrians", "actions", "night"):
            for figures in SCORERS[name](sets / name):
                row(f"`{name}`", *figures)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
