"""One optimiser step, over any number of processes and micro-batches."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from accelerate import Accelerator

from whenabouts.core.errors import ModelError
from whenabouts.research.models.trainable import LOSS, Trainable
from whenabouts.research.training.optimiser import make_optimiser
from whenabouts.research.training.recipe import TrainingSettings


class TrainingStep:
    def __init__(self, model: Trainable, settings: TrainingSettings, accelerator: Accelerator) -> None:
        self._model, self._settings, self._accelerator = model, settings, accelerator
        objective = model.objective(settings.gradient_checkpointing)
        self._objective, self.optimiser = accelerator.prepare(objective, make_optimiser(model.network, settings))

    def step(self, examples: Sequence[Any], rate: float) -> dict[str, float]:
        """Takes this process's share of the batch, and gives the whole batch's mean of each figure."""
        accelerator, size = self._accelerator, self._settings.micro_batch
        self._objective.train()
        examples = sorted(examples, key=len)
        figures: list[dict[str, torch.Tensor]] = []
        for first in range(0, len(examples), size):
            # FSDP reduces every time, since holding whole gradients back would undo its saving.
            waits = first + size < len(examples) and not accelerator.is_fsdp2
            with accelerator.no_sync(self._objective) if waits else nullcontext():
                batch = self._model.collate(examples[first : first + size])
                with accelerator.autocast():  # which `prepare` adds by itself, but not under FSDP
                    output = self._objective(batch)
                accelerator.backward(output[LOSS].sum() / len(examples))
            figures.append({name: values.detach() for name, values in output.items()})

        names = list(figures[0])
        table = torch.stack([torch.cat([one[name] for one in figures]) for name in names], dim=1)
        table = accelerator.gather(table).cpu()
        if not table[:, names.index(LOSS)].isfinite().all():
            raise ModelError("the loss is no longer finite; lower training.rate.peak, or set training.precision=fp32")

        self._clip()
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["factor"]
        self.optimiser.step()
        self.optimiser.zero_grad()
        return {name: float(mean) for name, mean in zip(names, table.nanmean(dim=0), strict=True) if mean.isfinite()}

    def _clip(self) -> None:
        if not (limit := self._settings.clip_norm):
            return
        if parts := self._model.independent_parts():
            self._accelerator.unscale_gradients()
            for part in parts:
                torch.nn.utils.clip_grad_norm_(part.parameters(), limit)
        else:
            self._accelerator.clip_grad_norm_(self._objective.parameters(), limit)
