"""ED-VTG on real data, beside the spans that it starts from and the blind baselines.

python benchmarks/run.py edvtg-features features SETS FOLDER [KEY=VALUE...]    the feature split of `charades-features`

A finished run in FOLDER is kept, and an interrupted one resumes.
"""

import json
import os
import sys
import zlib
from pathlib import Path

from support.common import FEATURE_ENCODER, SUPPORT, WHENABOUTS, evaluate, paired_gain, run, with_interval
from support.results import table

UNREFINED = f"{SUPPORT / 'unrefined.py'}:Unrefined"
ZEROED = f"{SUPPORT / 'zeroed_state.py'}:ZeroedState"


def train(recipe: str, out: Path, *settings: str) -> Path:
    if not (out / "config.json").exists() or (out / "resume.safetensors").exists():
        done = run(*WHENABOUTS, "train", recipe, *settings, "--out", out, "--json")
        report = json.loads(done.out)
        print(f"{out.name}: kept step {report['kept_step']} of {report['steps']}, in {done.seconds:.0f} s", flush=True)
    return out


def compare(name: str, models: dict[str, object], folder: Path, *data: object) -> None:
    with table(name, "Model", "mIoU", "R1@0.5", "AUROC", "Gain on the unrefined default, paired") as row:

        def show(title: str, report: dict, gain: str = "") -> None:
            metrics = report["metrics"]
            absence = f"{metrics['AUROC']:.3f}" if "AUROC" in metrics else ""
            row(title, with_interval(report), metrics["R1@0.5"], absence, gain)

        unrefined = evaluate(*data, "--model", UNREFINED, "--save", folder / "unrefined.jsonl")
        for title, baseline in unrefined["baselines"].items():
            show(f"Blind: {title}", baseline)
        show("Default grounder, unrefined", unrefined)
        for title, model in models.items():
            report = evaluate(*data, "--model", model, "--compare", folder / "unrefined.jsonl")
            show(title, report, paired_gain(report))


def features(sets: Path, folder: Path, *overrides: str) -> None:
    lines = (sets / "charades-sta/charades_sta_test.txt").read_text().splitlines(keepends=True)
    for name, is_held in (("train.txt", False), ("test.txt", True)):
        part = [line for line in lines if (zlib.crc32(line.split()[0].encode()) % 4 == 0) == is_held]
        (folder / name).write_text("".join(part))
    source = {"format": "charades_sta", "features": sets / "charades-features", "encoder": FEATURE_ENCODER}
    settings = [f"labels={folder / 'train.txt'}", *(f"{key}={value}" for key, value in source.items()), *overrides]
    models = {
        "ED-VTG": train("features", folder / "features", *settings),
        "ED-VTG, `<INT>` state zeroed": ZEROED,
        "ED-VTG, blind": train("features", folder / "features-blind", *settings, "model.blind=true"),
    }
    os.environ["CHECKPOINT"] = str(folder / "features")
    options = [f"--{key}={value}" for key, value in source.items()]
    compare("edvtg-features", models, folder, folder / "test.txt", *options, "--train-labels", folder / "train.txt")


if __name__ == "__main__":
    benchmark, sets, folder, *overrides = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    {"features": features}[benchmark](Path(sets), Path(folder), *overrides)
