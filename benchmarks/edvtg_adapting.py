"""Whether adapting to a few labels makes a search worse: the `laptop` recipe on the first 120 of `reels-train`.

python benchmarks/edvtg_adapting.py SETS FOLDER [KEY=VALUE...]
"""

import sys
from pathlib import Path

from common import best_blind, evaluate, paired_gain
from edvtg_real import train
from results import table

LABELS = 120


def main(sets: Path, folder: Path, *overrides: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = (sets / "reels-train/labels.jsonl").read_text().splitlines(keepends=True)
    (few := folder / "few.jsonl").write_text("".join(lines[:LABELS]))
    model = train("laptop", folder / "few", f"labels={few}", f"videos={sets / 'reels-train'}", *overrides)

    columns = "Blind mIoU", "Default", "Adapted", "Gain, paired", "Absent rejected: default", "Adapted model"
    with table("edvtg-adapting", "Set", *columns) as row:
        for name in ("reels", "activitynet"):
            labels, saved = sets / name / "labels.jsonl", folder / f"default-{name}.jsonl"
            default = evaluate(labels, "--save", saved)
            adapted = evaluate(labels, "--model", model, "--compare", saved)
            blind = best_blind(default)
            overlaps, rejected = (
                [report["metrics"].get(metric, "") for report in (default, adapted)]
                for metric in ("mIoU", "absent_rejected")
            )
            row(f"`{name}`", blind, *overlaps, paired_gain(adapted), *rejected)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
