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

from whenabouts.datasets.formats import read_dataset


def main(labels: str, format: str) -> None:
    rows, rng = read_dataset(Path(labels), format).rows, random.Random(0)
    guesses = ({"id": row.target.id, "spans": [sorted(rng.sample(range(120), 2))]} for row in rows)
    with tempfile.TemporaryDirectory() as scratch:
        (predictions := Path(scratch, "predictions.jsonl")).write_text("\n".join(map(json.dumps, guesses)))
        command = [*WHENABOUTS, "eval", labels, "--format", format, "--predictions", predictions]
        print(f"{len(rows)} predictions: {median(run(*command).seconds for _ in range(3)):.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
