"""The folder that a run writes: its best checkpoint so far, its recipe, and until it ends the state to resume from."""

import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import yaml
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from whenabouts.core.errors import InputError, StorageError
from whenabouts.core.files import PARTIAL_SUFFIX, write_atomically
from whenabouts.outputs import Output, check_outputs
from whenabouts.research.datasets.reading import read_json, read_text
from whenabouts.research.models import weights
from whenabouts.research.models.checkpoint import CONFIG, WEIGHTS, CheckpointConfig
from whenabouts.research.training.model_card import CARD_OPENING
from whenabouts.research.training.recipe import Recipe

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
RESUME, RECIPE, CARD, LOGS = "resume.safetensors", "recipe.yaml", "README.md", "logs"


@dataclass
class RunState:
    run: str  # a hash of the recipe and the labels
    step: int = 0  # steps taken
    best_step: int = 0
    best_score: float | None = None
    scaler: dict[str, Any] | None = None  # of fp16 gradients
    version: int = FORMAT_VERSION


class RunFolder:
    def __init__(self, path: Path, is_writer: bool, recipe_files: Iterable[Path] = ()) -> None:
        """Every process makes the same calls, since sharded weights are gathered, and one of them writes."""
        self.path, self._is_writer = path, is_writer
        self._keeps_recipe = (path / RECIPE).exists() and any(map((path / RECIPE).samefile, recipe_files))

    def check(self, restart: bool, inputs: Iterable[Path | None]) -> None:
        """A run is replaced only with `restart`, and files that no run wrote never."""
        is_unfinished = (self.path / RESUME).exists()
        is_run = is_unfinished or self._has_checkpoint()
        taken = [name for name in (CONFIG, WEIGHTS, RECIPE) if (self.path / name).exists()]
        taken = [name for name in taken if name != RECIPE or not self._keeps_recipe]
        if taken and not (restart or is_unfinished):
            advice = ", or replace it with --restart" if is_run else ""
            raise InputError(f"{self.path} already has a {taken[0]}; name another folder{advice}")
        names = [CONFIG, WEIGHTS, RESUME, *([] if self._keeps_recipe else [RECIPE])]
        check_outputs([Output(self.path / name) for name in names], inputs, overwrite=is_run, option=None)

    def _has_checkpoint(self) -> bool:
        with suppress(InputError):
            return "whenabouts_checkpoint" in read_json(self.path / CONFIG, dict[str, object])
        return False

    def unfinished(self, run: str) -> RunState | None:
        if not (file := self.path / RESUME).exists():
            return None
        try:
            with safe_open(file, "pt") as stored:
                fields = json.loads(stored.metadata()["state"])
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{file} is damaged; --restart begins anew") from error
        if fields["version"] > FORMAT_VERSION:
            raise StorageError(f"{file} is of format {fields['version']}; upgrade Whenabouts to resume from it")
        if fields["run"] != run:
            raise InputError(
                f"{self.path} has an unfinished run with other settings or labels; to finish that one, give"
                f" {self.path / RECIPE} as the recipe. Or name another folder, or replace it with --restart"
            )
        return RunState(**fields)

    def describe(self, recipe: Recipe) -> None:
        if self._is_writer:
            for abandoned in self.path.glob(f".*{PARTIAL_SUFFIX}"):
                abandoned.unlink()
            if not self._keeps_recipe:
                write_atomically(self.path / RECIPE, as_yaml(recipe).encode())
            elif read_text(self.path / RECIPE) != as_yaml(recipe):
                log.info("%s is an input, so it stays as it is, without this run's other settings.", self.path / RECIPE)

    def write_card(self, text: str) -> None:
        """A README that is not a model card of ours stays."""
        card = self.path / CARD
        is_free = not card.exists() or (card.is_file() and card.read_bytes().startswith(CARD_OPENING.encode()))
        if self._is_writer and is_free:
            write_atomically(card, text.encode(errors="replace"))

    def keep(self, network: nn.Module, config: CheckpointConfig) -> None:
        trained = weights.trained_weights(network)
        if self._is_writer:
            weights.write_weights(self.path / WEIGHTS, trained)
            config.save(self.path)

    def save(self, network: nn.Module, optimiser: torch.optim.Optimizer, state: RunState) -> None:
        tensors = weights.trained_weights(network)
        for name, parameter in weights.trained_parameters(network).items():
            moments = optimiser.state.get(parameter, {})
            tensors |= {f"{name}/{key}": weights.gathered(value) for key, value in moments.items()}
        if self._is_writer:
            weights.write_weights(self.path / RESUME, tensors, {"state": json.dumps(asdict(state))})

    def restore(self, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
        tensors, parameters = weights.read_weights(self.path / RESUME), weights.trained_parameters(network)
        for full_name in [name for name in tensors if "/" in name]:
            name, key = full_name.split("/")
            value: Tensor = tensors.pop(full_name)
            placed = value if key == "step" else weights.placed_like(value, parameters[name])
            optimiser.state[parameters[name]][key] = placed
        weights.set_weights(network, tensors, self.path / RESUME)

    def finish(self) -> None:
        if self._is_writer:
            (self.path / RESUME).unlink(missing_ok=True)


def as_yaml(recipe: Recipe) -> str:
    return yaml.safe_dump(recipe.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


def is_finished(folder: Path) -> bool:
    return (folder / CONFIG).exists() and not (folder / RESUME).exists()
