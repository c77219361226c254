"""How many samples a second the `laptop` recipe trains on, against the recipe at an earlier commit.

python benchmarks/edvtg_rate.py SETS FOLDER [KEY=VALUE...]

Run it twice, since the first run also encodes the frames.
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import yaml
from common import PROJECT, WHENABOUTS, run, source_of
from results import table
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

EARLIER, SAMPLES = "aebabd9", 128


def rate(source: str, labels: Path, out: Path, *overrides: str) -> float:
    """From the end of the first step to the end of the last."""
    batch = yaml.safe_load(Path(source, "whenabouts/training/recipes/laptop.yaml").read_text())["training"]["batch"]
    settings = f"labels={labels}", "held_out=0", f"training.steps={SAMPLES // batch}", *overrides
    with patch.dict(os.environ, PYTHONPATH=source):
        run(*WHENABOUTS, "train", "laptop", *settings, "--out", out, "--restart")
    first, *_, last = EventAccumulator(str(out / "logs")).Reload().Scalars("train/loss")
    return batch * (last.step - first.step) / (last.wall_time - first.wall_time)


def main(sets: Path, folder: Path, *overrides: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    labels = sets / "reels-train/captions.jsonl"
    with table("edvtg-rate", "Recipe", "Samples a second", "Ratio") as row:
        before = rate(source_of(EARLIER, folder), labels, folder / "earlier")
        row(f"At {EARLIER}", f"{before:.2f}", "")
        now = rate(str(PROJECT / "src"), labels, folder / "now", *overrides)
        row("Now", f"{now:.2f}", f"{now / before:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
