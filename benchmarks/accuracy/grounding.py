"""The default grounder on the captioned sets, beside blind baselines and two peers; and `align`.

python benchmarks/run.py grounding SETS
"""

import sys
import tempfile
from pathlib import Path

from support.common import SUPPORT, as_articles, best_blind, evaluate, labelled_sets, with_interval
from support.results import table

PEERS = {"10 s window": "SlidingWindow", "Threshold": "Threshold"}


def main(sets: Path) -> None:
    reports = {}
    with table("accuracy", "Set", "Queries", "Whenabouts", *PEERS, "Blind guess", "R1@0.5: ours, blind") as row:
        for name, (labels, _, options) in labelled_sets(sets).items():
            models = (f"{SUPPORT / 'peers.py'}:{kind}" for kind in PEERS.values())
            peers = [evaluate(labels, *options, "--model", model)["metrics"]["mIoU"] for model in models]
            ours = reports[name] = evaluate(labels, *options)
            recalls = f"{ours['metrics']['R1@0.5']:.1f}, {best_blind(ours, 'R1@0.5'):.1f}"
            row(f"`{name}`", f"{ours['queries']:,}", with_interval(ours), *peers, best_blind(ours, "mIoU"), recalls)

    with table("absent-events", "Set", "AUROC", "Chance", "Present events found", "Absent events rejected") as row:
        metrics = reports["reels"]["metrics"]
        row("`reels`", f"{metrics['AUROC']:.3f}", "0.500", metrics["present_found"], metrics["absent_rejected"])

    columns = "Set", "One by one", "`align`, steps in order", "`align`, steps shuffled", "Blind guess"
    with tempfile.TemporaryDirectory() as scratch, table("alignment", *columns) as row:
        for name in ("reels", "activitynet"):
            aligned = []
            for shuffled in (False, True):
                (labels := Path(scratch, "labels.jsonl")).write_text(as_articles(sets / name, shuffled))
                aligned.append(evaluate(labels, "--videos", sets / name)["metrics"]["mIoU"])
            row(f"`{name}`", reports[name]["metrics"]["mIoU"], *aligned, best_blind(reports[name], "mIoU"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
