"""A new trainable model needs only its own classes and an entry in the registry."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import whenabouts

PACKAGE = """
from typing import Literal

import torch

from whenabouts import Answer, Moment, Span
from whenabouts.research.models.settings import ModelSettings
from whenabouts.research.models.trainable import LOSS, Trainable


class ConstantSettings(ModelSettings):
    kind: Literal["constant"] = "constant"
    trainable = "whenabouts.research.models.constant:Constant"


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.ends = torch.nn.Parameter(torch.tensor([0.0, 1.0]))

    def forward(self, truths):
        return {LOSS: (truths - self.ends).square().sum(dim=1)}


class Constant(Trainable):
    def __init__(self, settings, encoder, compute):
        self.network = Network()

    def objective(self, gradient_checkpointing):
        return self.network

    def split(self, sample, duration):
        return [sample]

    def example(self, sample, video, rng, another):
        return [sample.targets[0].spans[0].start, sample.targets[0].spans[0].end]

    def collate(self, examples):
        return torch.tensor(examples)

    def grounder(self):
        return self

    def ground(self, video, request):
        return [Answer((Moment(Span(*self.network.ends.tolist()), 0.9),))] * len(request.queries)
"""
RECIPE = """
model: {kind: constant}
held_out: 0
training: {steps: 200, batch: 1, optimiser: sgd, momentum: 0, weight_decay: 0, rate: {peak: 0.3}, use_gpu: false}
"""


def test_a_third_model_trains_and_searches(sample, tmp_path, encoder):
    package = shutil.copytree(Path(whenabouts.__file__).parent, tmp_path / "whenabouts")
    (package / "research/models/constant.py").write_text(PACKAGE)
    registry = package / "research/models/registry.py"
    entry = 'from whenabouts.research.models.constant import ConstantSettings\nKINDS["constant"] = ConstantSettings\n'
    registry.write_text(registry.read_text().replace("DEFAULT_KIND = ", entry + "DEFAULT_KIND = "))
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    (tmp_path / "labels.jsonl").write_text(json.dumps({"video": str(sample), "query": "coffee", "spans": [[4, 8]]}))

    def run(*arguments):
        command, settings = [sys.executable, "-m", "whenabouts", *arguments], os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, cwd=tmp_path, env=settings, stdout=subprocess.PIPE, check=True).stdout

    run("train", "recipe.yaml", "labels=labels.jsonl", "--out", "model")
    found = json.loads(run("find", "anything", sample, "--model", "model", "--json"))
    assert (round(found["start"], 1), round(found["end"], 1)) == (4, 8)
