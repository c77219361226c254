"""The default grounder on every set, beside its starting spans and the better blind baseline; and `align`.

python benchmarks/accuracy.py SETS
"""

import json
import random
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from common import STARTING, evaluate, header, interval, labelled_sets, paired_gain, row


def show(name: str, report: dict) -> None:
    metrics, blind = report["metrics"], [baseline["metrics"] for baseline in report["baselines"].values()]
    absence = "{AUROC:.3f}; {present_found:.0f}; {absent_rejected:.0f}".format(**metrics) if "AUROC" in metrics else ""
    best_blind = {metric: max(one[metric] for one in blind) for metric in ("mIoU", "R1@0.5")}
    figures = metrics["mIoU"], interval(report), best_blind["mIoU"], metrics["R1@0.5"], best_blind["R1@0.5"]
    row(name, report["queries"], *figures, absence, paired_gain(report) if "difference" in report else "")


def as_articles(labels: Path, shuffled: bool) -> str:
    """Each video's captions as one list of steps, with the absent ones mixed in."""
    rows, rng, lines = map(json.loads, labels.read_text().splitlines()), random.Random(0), []
    for _, of_video in groupby(sorted(rows, key=lambda one: one["video"]), lambda one: one["video"]):
        steps = []
        for one in sorted(of_video, key=lambda one: (not one["spans"], one["spans"])):
            steps.insert(len(steps) if one["spans"] else rng.randint(0, len(steps)), one)
        if shuffled:
            rng.shuffle(steps)
        lines += [json.dumps(one | {"task": "article"}) + "\n" for one in steps]
    return "".join(lines)


def main(sets: Path) -> None:
    figures = "mIoU", "95% interval", "Blind mIoU", "R1@0.5", "Blind R1@0.5", "AUROC; found; rejected"
    header("Set", "Queries", *figures, "Gain on the starting spans, paired")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (labels, _, options) in labelled_sets(sets).items():
            starting = Path(scratch, f"{name}-starting.jsonl")
            show(f"`{name}`, starting spans", evaluate(labels, *options, "--model", STARTING, "--save", starting))
            show(f"`{name}`", evaluate(labels, *options, "--compare", starting))

        for name in ("reels", "activitynet"):
            for order in ("in order", "shuffled"):
                labels = Path(scratch, "labels.jsonl")
                labels.write_text(as_articles(sets / name / "labels.jsonl", order == "shuffled"))
                show(f"`{name}`, aligned, {order}", evaluate(labels, "--videos", sets / name))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
