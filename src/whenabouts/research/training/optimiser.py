"""The papers' optimisers and schedules: ED-VTG's AdamW with a warm-up and a cosine, and MLLC's SGD with drops."""

import math
from dataclasses import dataclass

import torch
from torch import nn

from whenabouts.core.errors import InputError
from whenabouts.research.models.weights import trained_parameters
from whenabouts.research.training.recipe import Rates, TrainingSettings


@dataclass(frozen=True)
class Schedule:
    steps: int
    warmup: int
    rates: Rates

    @classmethod
    def of(cls, settings: TrainingSettings, epoch_length: int) -> "Schedule":
        steps = math.ceil(settings.epochs * epoch_length / settings.batch)
        steps = min(steps, settings.max_steps or steps) if settings.steps is None else settings.steps
        return cls(steps, round(steps * min(settings.warmup_epochs / settings.epochs, 1)), settings.rate)

    def rate(self, step: int) -> float:
        """`step` counts from 0."""
        start, peak, end = self.rates.start, self.rates.peak, self.rates.end
        if step < self.warmup:
            return start + (peak - start) * step / self.warmup
        if self.rates.drops:
            return peak * 0.1 ** ((step - self.warmup) * (self.rates.drops + 1) // (self.steps - self.warmup))
        done = (step - self.warmup) / max(self.steps - 1 - self.warmup, 1)
        return end + (peak - end) * (1 + math.cos(math.pi * done)) / 2


def make_optimiser(network: nn.Module, settings: TrainingSettings) -> torch.optim.Optimizer:
    """Each group has a `factor` for the schedule's rate."""
    parameters, factors = trained_parameters(network), settings.rate.factors
    for part in factors:
        is_switched_off = any(getattr(module, part, True) is None for module in network.modules())
        if not (is_switched_off or any(part in name for name in parameters)):
            raise InputError(f"training.rate.factors: no trained parameter has {part!r} in its name")
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in parameters.items():
        factor = math.prod(factor for part, factor in factors.items() if part in name)
        groups.setdefault((factor, settings.weight_decay * (parameter.ndim > 1)), []).append(parameter)
    listed = [{"params": group, "factor": factor, "weight_decay": decay} for (factor, decay), group in groups.items()]
    if settings.optimiser == "sgd":
        return torch.optim.SGD(listed, momentum=settings.momentum)
    return torch.optim.AdamW(listed, betas=settings.betas, eps=settings.epsilon)
