"""ED-VTG in the generated world: the model against its blind twin, or the paper's ablations over three seeds.

python benchmarks/edvtg_world.py FOLDER [--ablations] [--jobs N] [KEY=VALUE...]
"""

import argparse
import os
from pathlib import Path

from common import mean_and_spread, workers
from results import table
from world.build import TASKS, build
from world.trial import run_trial

from whenabouts.core.files import short_hash

MAIN = {
    "ED-VTG": [],
    "Blind": ["model.blind=true"],
    "A third of the pseudo-labels corrupted": ["labels=corrupted.jsonl"],
}
NO_MIL = "model.enrichment=always"
ABLATIONS = {
    "Detect only": ["model.enrichment=none"],
    "Offline enrichment": ["model.enrichment=offline"],
    "Enrich and detect": [NO_MIL],
    "With MIL": [],
    "No MIL, times as text": [NO_MIL, "model.times=text"],
    "No MIL, times as special tokens": [NO_MIL, "model.times=tokens"],
    "No MIL, L1 only": [NO_MIL, "model.losses.giou=0"],
    "No MIL, gIoU only": [NO_MIL, "model.losses.l1=0"],
}
ENRICHMENT = {"enriched": "Vague queries enriched", "right details": "Of those, all details right"}
ABLATION_COLUMNS = {"query": "mIoU", **ENRICHMENT}
COLUMNS = {
    "query": "mIoU: query",
    "paragraph": "Paragraph",
    "article": "Article",
    "AUROC": "AUROC of absent steps",
    **ENRICHMENT,
    "MIL took clean": "MIL takes: clean",
    "MIL took corrupted": "Corrupted",
}


def cell(name: str, values: list[float | None]) -> str:
    return mean_and_spread([value for value in values if value is not None], 3 if name == "AUROC" else 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--ablations", action="store_true")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    arguments = parser.parse_intermixed_args()
    world = build(arguments.folder.resolve()).parent
    os.environ["WHENABOUTS_CACHE"] = str(world / "cache")

    variants, seeds, tasks, common = MAIN, range(1), TASKS, ["held_out=0", "training.steps=700"]
    if arguments.ablations:  # on single queries, as in the paper, and with the noisy labels that MIL is for
        variants, seeds, tasks = ABLATIONS, range(3), ("query",)
        common += ["labels=corrupted-queries.jsonl", "training.micro_batch=16"]
    with workers(arguments.jobs) as pool:

        def start(overrides: list[str]):
            return pool.submit(run_trial, world, world / "runs" / short_hash(repr(overrides))[:8], overrides, tasks)

        trials = {
            title: [start([*common, *arguments.overrides, *changes, f"training.seed={seed}"]) for seed in seeds]
            for title, changes in variants.items()
        }
        name, columns = ("edvtg-ablations", ABLATION_COLUMNS) if arguments.ablations else ("edvtg-world", COLUMNS)
        with table(name, "Model", *columns.values()) as row:
            for title, started in trials.items():
                row(title, *(cell(figure, [trial.result()[figure] for trial in started]) for figure in columns))


if __name__ == "__main__":
    main()
