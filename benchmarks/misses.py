"""Where the default grounder loses its mIoU, on every set.

python benchmarks/misses.py SETS
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import evaluate, labelled_sets
from results import table

from whenabouts.core.types import Span
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.predictions import read_predictions

CAUSES = "Too long", "Too short", "Shifted", "Ranked below another", "Not in the top ten"
MOSTLY, TOUCHING_IOU, FAIR_IOU = 0.8, 0.1, 0.3


def cause(guesses: list[Span], truth: Span) -> str:
    best = guesses[0]
    if best.overlap(truth) >= MOSTLY * truth.length and best.length >= truth.length:
        return "Too long"
    if best.overlap(truth) >= MOSTLY * best.length:
        return "Too short"
    if best.iou(truth) >= TOUCHING_IOU:
        return "Shifted"
    return "Ranked below another" if any(one.iou(truth) >= FAIR_IOU for one in guesses) else "Not in the top ten"


def points_lost(labels: Path, format: str | None, options: list[object]) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        evaluate(labels, *options, "--save", saved := Path(scratch, "saved"))
        answers = read_predictions([saved]).answers
    targets, lost = [one.target for one in read_dataset(labels, format).rows if one.target.spans], Counter()
    for target in targets:
        guesses = [moment.span for moment in answers[target.id].moments]
        truth = max(target.spans, key=guesses[0].iou)
        lost[cause(guesses, truth)] += 1 - guesses[0].iou(truth)
    return [100 * lost[one] / len(targets) for one in CAUSES]


def main(sets: Path) -> None:
    with table("misses", "Set", *CAUSES) as row:
        for name, labelled in labelled_sets(sets).items():
            row(f"`{name}`", *points_lost(*labelled))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
