"""What the decoder adds to inference, and MIL to a step, in the `laptop` recipe. Frame features are cached.

python benchmarks/edvtg_cost.py [KEY=VALUE...]
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import torch
from results import table

from whenabouts.core.types import Request, Sample, Span, Target
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.models.compute import choose_compute
from whenabouts.research.models.edvtg.model import EdVtg
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.store.store import Store

VIDEO = Path(__file__).parents[1] / "examples/sample.mp4"
ENRICHED = "a full cup of brown coffee stands on a red saucer with a spoon, on a wooden table"
SAMPLE = Sample("", Request(("a cup of coffee on a table",)), (Target((Span(4, 8),), enriched=ENRICHED),))
STEPS = {
    "Detect only": ["enrichment=none"],
    "Enriched": ["enrichment=always"],
    "MIL": [],
    "MIL, unpacked": ["packed=false"],
}
BATCH, REPEATS = 8, 7


def build(*changes: str) -> EdVtg:
    recipe = read_recipe("laptop", [*sys.argv[1:], "model.score=own", *(f"model.{change}" for change in changes)])
    model = EdVtg(recipe.model, load_encoder(), choose_compute(recipe.training.precision))
    model.network.to(model.compute.device)
    return model


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        return time.perf_counter() - started

    once()
    return median(once() for _ in range(REPEATS))


def step_seconds(model: EdVtg, video) -> float:
    objective = model.objective().train()
    examples = [model.example(SAMPLE, video, np.random.default_rng(seed)) for seed in range(BATCH)]
    # As if of different videos, or they would share one sequence.
    views = [replace(one.view, features=one.view.features + at) for at, one in enumerate(examples)]
    batch = model.collate([replace(one, view=view) for one, view in zip(examples, views, strict=True)])

    def step() -> None:
        with model.compute.autocast():
            loss = objective(batch)["loss"].mean()
        loss.backward()

    return seconds(step)


def decoder_seconds(model: EdVtg, video) -> tuple[float, float]:
    """Of the decoder, and of the whole answer."""
    grounder, inputs = model.grounder(), []
    with model.network.decoder.register_forward_pre_hook(lambda _, given: inputs.extend(given)):
        grounder.ground(video, SAMPLE.request)
    decode = torch.no_grad()(lambda: model.network.decode(inputs[0]).best())
    return seconds(decode), seconds(lambda: grounder.ground(video, SAMPLE.request))


def main() -> None:
    video = Library(Store(), load_encoder()).video(VIDEO)
    with table("edvtg-decoder-cost", "Inference", "Decoder, ms", "The decoder adds, %") as row:
        for title, changes in list(STEPS.items())[:2]:
            decoder, whole = decoder_seconds(build(*changes), video)
            row(title, round(1000 * decoder), 100 * decoder / (whole - decoder))

    with table("edvtg-step-cost", f"A step of {BATCH}", "Against detect only", "Against enriched") as row:
        times = {title: step_seconds(build(*changes), video) for title, changes in STEPS.items()}
        for title in ("MIL", "MIL, unpacked"):
            row(title, *(f"{times[title] / times[other]:.2f}" for other in ("Detect only", "Enriched")))


if __name__ == "__main__":
    main()
