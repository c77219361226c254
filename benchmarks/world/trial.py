"""Trains one model in a world, and measures it on the unseen videos."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from whenabouts.core.progress import uncounted
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.results import evaluate
from whenabouts.research.evaluation.running import predict
from whenabouts.research.evaluation.video_folder import VideoFolder
from whenabouts.research.models.edvtg.objective import MIL_CHOSE_ENRICHMENT
from whenabouts.research.models.opening import open_checkpoint
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.research.training.runner import train
from world.build import TASKS

_MIL_SAMPLES, _BATCH = 3000, 100


def run_trial(world: Path, out: Path, overrides: list[str], tasks: Sequence[str] = TASKS) -> dict:
    """A finished trial is read back, and an interrupted one resumes."""
    if not (figures := out / "figures.json").exists():
        if not (out / "config.json").exists() or (out / "resume.safetensors").exists():
            recipe = read_recipe(str(world / "world.yaml"), overrides)
            train(recipe, out, False, None, uncounted)
        figures.write_text(json.dumps(measure(world, out, tasks)))
    return json.loads(figures.read_text())


def measure(world: Path, checkpoint: Path, tasks: Sequence[str]) -> dict:
    model, figures, enrichments = open_checkpoint(checkpoint, None), {}, []
    for task in tasks:
        dataset = read_dataset(world / f"test-{task}.jsonl")
        predictions = predict(dataset, VideoFolder(dataset, None, None).open, model.grounder(), print)
        report = evaluate(dataset, {"model": predictions}).to_json()
        metrics = report["metrics"]
        figures[task] = metrics["mIoU"]
        figures["blind"] = max(one["metrics"]["mIoU"] for one in report["baselines"].values())
        if "AUROC" in metrics:
            figures["AUROC"] = metrics["AUROC"]  # the article's, if that is among the tasks
        truth = {row.target.id: row.target.enriched for row in dataset.rows if row.target.enriched}
        enrichments += [(predictions.answers[id_].moments[0].enriched, text) for id_, text in truth.items()]
    figures["enriched"] = 100 * fmean(said is not None for said, _ in enrichments)
    figures["right details"] = _percent([said == text for said, text in enrichments if said])
    return figures | (_mil_choices(world, model) if tasks == TASKS else {})


@torch.no_grad()
def _mil_choices(world: Path, model) -> dict:
    """How often MIL takes the pseudo-label of a single query in `corrupted.jsonl`, with the weights as they ended."""
    dataset = read_dataset(world / "corrupted.jsonl")
    truth = {row.target.id: row.target.enriched for row in read_dataset(world / "train.jsonl").rows}
    videos, objective, rng = VideoFolder(dataset, None, None), model.objective(), np.random.default_rng(0)
    samples = [one for one in dataset.samples if len(one.targets) == 1 and one.targets[0].enriched][:_MIL_SAMPLES]
    choices = {"MIL took clean": [], "MIL took corrupted": []}
    for first in range(0, len(samples), _BATCH):
        batch = samples[first : first + _BATCH]
        examples = [model.example(one, videos.open(one.video_id), rng) for one in batch]
        if len(examples[0].passes) == 1:
            break
        packed = model.collate(examples)
        with model.compute.autocast():
            took = objective(packed)[MIL_CHOSE_ENRICHMENT].tolist()
        for (target,), choice in zip((one.targets for one in batch), took, strict=True):
            choices["MIL took clean" if target.enriched == truth[target.id] else "MIL took corrupted"].append(choice)
    return {name: _percent(took) for name, took in choices.items()}


def _percent(values: list) -> float | None:
    return 100 * fmean(values) if values else None
