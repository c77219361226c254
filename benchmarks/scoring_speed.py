"""Scoring a file of random predictions for a data set, as a whole process.

python benchmarks/scoring_speed.py LABELS FORMAT
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import WHENABOUTS, run
from results import table

from whenabouts.research.datasets.formats import read_dataset


def main(labels: str, format: str) -> None:
    rows, rng = read_dataset(Path(labels), format).rows, random.Random(0)
    guesses = ({"id": one.target.id, "spans": [sorted(rng.sample(range(120), 2))]} for one in rows)
    with tempfile.TemporaryDirectory() as scratch:
        (predictions := Path(scratch, "predictions.jsonl")).write_text("\n".join(map(json.dumps, guesses)))
        command = [*WHENABOUTS, "eval", labels, "--format", format, "--predictions", predictions]
        with table("scoring-speed", "Predictions", "Seconds") as row:
            row(f"{len(rows):,}", median(run(*command).seconds for _ in range(3)))


if __name__ == "__main__":
    main(*sys.argv[1:])
