"""What a plan's training needs of this machine, from counted operations and a moment's test of its speed."""

import os
from dataclasses import dataclass

from whenabouts.research.reproduction.plan import Plan
from whenabouts.research.training.machine import Machine, measure_machine
from whenabouts.research.training.optimiser import Schedule
from whenabouts.research.training.recipe import Recipe
from whenabouts.research.training.run_folder import is_finished

_EFFICIENCY = 0.3  # of the speed of one large product of matrices


@dataclass(frozen=True)
class Estimate:
    run: str
    steps: int
    gigabytes: float  # of memory, for each process
    cache_gigabytes: float  # on disk, shared with other runs on these videos
    hours: float
    is_finished: bool


def estimates(plan: Plan) -> tuple[Machine, list[Estimate]]:
    settings = next((recipe.training for recipe in plan.runs.values()), None)
    machine = measure_machine(*((settings.precision, settings.use_gpu) if settings else ()))
    return machine, [_estimate(plan, name, recipe, machine) for name, recipe in plan.runs.items()]


def _estimate(plan: Plan, name: str, recipe: Recipe, machine: Machine) -> Estimate:
    run, video = plan.paper.runs[name], getattr(recipe.model, "video", None)
    steps = Schedule.of(recipe.training, round(run.samples * (1 - recipe.held_out))).steps
    samples, frames = steps * recipe.training.batch, video.frames if video else 0
    cached = min(run.videos, samples) if video and video.cache else 0
    gigaflops = samples * run.cost.gigaflops + (cached or samples) * frames * run.cost.frame_gigaflops
    processes = int(os.environ.get("WORLD_SIZE", machine.devices))
    return Estimate(
        name,
        steps,
        gigabytes=run.cost.frozen_billions * machine.bytes_per_weight + run.cost.other_gigabytes,
        cache_gigabytes=cached * frames * run.cost.frame_megabytes * machine.bytes_per_weight / 2000,
        hours=gigaflops / (_EFFICIENCY * machine.gigaflops * processes) / 3600,
        is_finished=is_finished(plan.checkpoint(name)),
    )
