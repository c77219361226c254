"""ED-VTG in the generated world: against its blind twin, as published, or in the paper's ablations.

python benchmarks/run.py edvtg-world FOLDER [--published | --ablations] [--seeds N] [--jobs N] [KEY=VALUE...]
"""

import argparse
import os
from pathlib import Path

from support.common import mean_and_spread, workers
from support.results import table
from world.aligning import make_video_llama
from world.build import AS_PUBLISHED, TASKS, build
from world.trial import run_trial

from whenabouts.core.files import short_hash

MAIN = {
    "ED-VTG": [],
    "Blind": ["model.blind=true"],
}
NO_MIL = "model.enrichment=always"
# With no decoder, only the video's tokens can tell the time.
WRITTEN = [NO_MIL, "model.video.token_times=true", "training.rate.factors.token_times=15", "training.steps=1400"]
ABLATIONS = {
    "Detect only": ["model.enrichment=none"],
    "Offline enrichment": ["model.enrichment=offline"],
    "Enrich and detect": [NO_MIL],
    "With MIL": [],
    "No MIL, times as text, twice the steps": [*WRITTEN, "model.times=text"],
    "No MIL, times as special tokens, twice the steps": [*WRITTEN, "model.times=tokens"],
    "No MIL, L1 only": [NO_MIL, "model.losses.giou=0"],
    "No MIL, gIoU only": [NO_MIL, "model.losses.l1=0"],
}
ENRICHMENT = {"enriched": "Vague queries enriched", "right details": "Of those, all details right"}
QUERY_COLUMNS = {"query": "mIoU", "blind": "Best blind guess", **ENRICHMENT}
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
    parser.add_argument("--published", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    arguments = parser.parse_intermixed_args()
    world = build(arguments.folder.resolve()).parent
    os.environ["WHENABOUTS_CACHE"] = str(world / "cache")

    name, variants, columns, tasks = "edvtg-world", MAIN, COLUMNS, TASKS
    common, seeds = ["held_out=0", "training={steps: 700, micro_batch: 16, group: 4}"], range(arguments.seeds)
    if arguments.ablations:  # on single queries, as in the paper, and with the noisy labels that MIL is for
        name, variants, columns, tasks = "edvtg-ablations", ABLATIONS, QUERY_COLUMNS, ("query",)
        common += ["labels=corrupted-queries.jsonl", "training={batch: 32, micro_batch: 32}"]
    if arguments.published:
        name, variants, columns, tasks = "edvtg-published", {"As published": []}, QUERY_COLUMNS, ("query",)
        common += [*AS_PUBLISHED, "task=query", "training.steps=5000"]
    else:
        common += [f"model.video.video_llama={make_video_llama(world / 'video-llama.pth', world / 'world.yaml')}"]
    with workers(arguments.jobs) as pool:

        def start(overrides: list[str]):
            return pool.submit(run_trial, world, world / "runs" / short_hash(repr(overrides))[:8], overrides, tasks)

        trials = {
            title: [start([*common, *arguments.overrides, *changes, f"training.seed={seed}"]) for seed in seeds]
            for title, changes in variants.items()
        }
        with table(name, "Model", *columns.values()) as row:
            for title, started in trials.items():
                row(title, *(cell(figure, [trial.result()[figure] for trial in started]) for figure in columns))


if __name__ == "__main__":
    main()
