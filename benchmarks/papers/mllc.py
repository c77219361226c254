"""MLLC and its baselines, by temporal word, over three seeds. A finished run in FOLDER is kept.

python benchmarks/run.py mllc world FOLDER [--jobs N] [KEY=VALUE...]                  every row of the paper's table 4
python benchmarks/run.py mllc features FOLDER --sets SETS [--jobs N] [KEY=VALUE...]   TEMPO-TL from Charades-STA
"""

import argparse
import json
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import yaml
from support.common import FEATURE_ENCODER, mean_and_spread, workers
from support.results import table
from world import twice

from whenabouts.core.files import short_hash
from whenabouts.loading import load_encoder, load_grounder
from whenabouts.research.datasets import labels
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.datasets.features import Features
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.datasets.published.didemo import CANDIDATES
from whenabouts.research.datasets.tempo import template_rows
from whenabouts.research.evaluation.results import evaluate
from whenabouts.research.evaluation.running import predict
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.research.training.runner import train

WORDS = ("plain", "before", "after", "then")
TABLE_4 = {
    "MCN": "mcn",
    "TALL, with TEF": "tall-tef",
    "MLLC, global context": "global",
    "MLLC, before and after": "before-after",
    "MLLC, weak": "weak",
    "MLLC, weak, conTEF": "weak-contef",
    "MLLC, strong": "strong",
    "MLLC, strong, conTEF": "mllc",
}
_ONE_CONTEXT = ["model.supervision=weak", "model.endpoints=tef"]
ON_FEATURES = {
    "MLLC, blind": ["model.blind=true"],
    "MLLC, blind and wider": ["model.blind=true", "model.width=32", "training.steps=800"],
    "MCN": [*_ONE_CONTEXT, "model.contexts=global", "model.similarity=distance", "model.video_hidden=64"],
    "TALL, with TEF": [*_ONE_CONTEXT, "model.contexts=before_after", "model.similarity=tall", "model.loss=tall"],
    "MLLC": [],
}


def world_labels(folder: Path, split: str) -> Dataset:
    """Scored as TEMPO is. Of "before" and "after", only those count whose event happens twice."""
    dataset = read_dataset(folder / f"twice/{split}.jsonl")
    recurring = {(one.video, span) for one in dataset.rows if one.target.spans[1:] for span in one.target.spans}
    rows = [
        replace(one, candidates=CANDIDATES, target=replace(target, votes=target.spans, category=word))
        for one in dataset.rows
        for target, word in [(one.target, one.target.category or "plain")]
        if ((one.video, target.spans[0]) in recurring) == (word in ("before", "after"))
    ]
    return replace(dataset, format="tempo_tl", rows=tuple(rows))


def feature_labels(folder: Path, split: str) -> Dataset:
    return read_dataset(folder / f"{split}.jsonl")


def write_feature_split(sets: Path, folder: Path) -> None:
    whole = read_dataset(sets / "charades-sta/charades_sta_test.txt", "charades_sta")
    for split, is_held in (("train", False), ("test", True)):
        rows = [one for one in whole.rows if (zlib.crc32(one.video.encode()) % 4 == 0) == is_held]
        labels.write(folder / f"{split}.jsonl", replace(whole, rows=(*rows, *template_rows(rows))), lambda name: None)


def by_word(report: dict, metric: str) -> dict[str, float]:
    return {word: report["metrics_by_type"][word][metric] for word in WORDS}


def score(model: Path | None, test: Dataset, features: Path) -> dict:
    grounder = load_grounder(model, lambda: load_encoder(FEATURE_ENCODER))
    made = predict(test, Features(features, test.videos, FEATURE_ENCODER).open, grounder, print)
    return evaluate(test, {"model": made}).to_json()


def trial(recipe: str, overrides: list[str], folder: Path, read_labels: Callable, features: Path) -> dict:
    settings = read_recipe(recipe, [*overrides, f"features={features}"])
    out = folder / "runs" / short_hash(settings.model_dump_json())[:8]
    if not (figures := out / "figures.json").exists():
        train(settings, out, True, None, lambda title, unit: nullcontext(lambda done, count: None))
        figures.write_text(json.dumps(score(out, read_labels(folder, "test"), features)))
    return json.loads(figures.read_text())


def cells(reports: list[dict], metric: str) -> list[str]:
    temporal = [sum(by_word(one, "mIoU")[word] for word in WORDS[1:]) / 3 for one in reports]
    by_words = ([by_word(one, metric)[word] for one in reports] for word in WORDS)
    return [*map(mean_and_spread, by_words), mean_and_spread(temporal)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["world", "features"])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--sets", type=Path)
    parser.add_argument("--jobs", type=int, default=1, help="runs at once")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", nargs="+", help="the titles of the rows to run")
    arguments = parser.parse_intermixed_args()
    folder = arguments.folder
    if arguments.benchmark == "world":
        twice.build(folder)
        small = yaml.safe_load(Path(twice.__file__).with_name("mllc.yaml").read_text())
        common = [*(f"{key}={json.dumps(value)}" for key, value in small.items()), f"labels={folder}/twice/train.jsonl"]
        models = {title: (f"tempo/{name}", common) for title, name in TABLE_4.items()}
        models["MLLC, blind"] = "tempo/mllc", [*common, "model.blind=true"]
        read_labels, features, metric = world_labels, folder / "twice/features", "R@1"
    else:
        write_feature_split(arguments.sets, folder)
        common = [f"labels={folder}/train.jsonl", f"encoder={FEATURE_ENCODER}", "compare_with_default=false"]
        models = {title: ("mllc", [*common, *changes]) for title, changes in ON_FEATURES.items()}
        read_labels, features, metric = feature_labels, arguments.sets / "charades-features", "mIoU"

    with workers(arguments.jobs) as pool:
        trials = {
            title: [
                pool.submit(
                    trial, recipe, [*own, *arguments.overrides, f"training.seed={seed}"], folder, read_labels, features
                )
                for seed in range(arguments.seeds)
            ]
            for title, (recipe, own) in models.items()
            if title in (arguments.only or models)
        }
        test = read_labels(folder, "test")
        baselines = evaluate(test, {}, read_labels(folder, "train")).to_json()["baselines"]
        columns = "Model", f"{metric}: plain", "Before", "After", "Then", "mIoU, mean of the three words"
        with table(f"mllc-{arguments.benchmark}", *columns) as row:
            row("Frequency prior", *cells([baselines["frequency prior"]], metric))
            for title, started in trials.items():
                row(title, *cells([one.result() for one in started], metric))
            if arguments.benchmark == "features" and not arguments.only:
                row("Default grounder, untrained", *cells([score(None, test, features)], metric))


if __name__ == "__main__":
    main()
