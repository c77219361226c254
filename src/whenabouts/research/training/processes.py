"""Joins the processes that a launcher started."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch.distributed as dist
from accelerate import Accelerator, DistributedDataParallelKwargs, DistributedType, InitProcessGroupKwargs, PartialState
from accelerate.state import AcceleratorState

from whenabouts.core.errors import InputError
from whenabouts.core.team import ALONE, Team
from whenabouts.research.models.compute import Compute, choose_compute
from whenabouts.research.training.recipe import TrainingSettings

_PATIENCE = timedelta(hours=6)  # while another process indexes or validates


@contextmanager
def joined(settings: TrainingSettings) -> Iterator[tuple[Accelerator, Compute]]:
    compute = choose_compute(settings.precision, settings.use_gpu)
    if compute.precision == "fp16" and compute.device.type == "cpu":
        raise InputError("training.precision=fp16 needs a GPU; leave it at auto")
    launched = int(os.environ.get("WORLD_SIZE", 1))
    if settings.batch % launched:
        raise InputError(f"training.batch, {settings.batch}, cannot be shared evenly among {launched} processes")
    if compute.device.type != "cuda" and os.environ.get("ACCELERATE_USE_FSDP", "").lower() == "true":
        raise InputError("FSDP needs NVIDIA GPUs; on CPUs, launch with torchrun")

    is_in_team = dist.is_available() and dist.is_initialized()  # which goes on after this run
    accelerator = Accelerator(
        cpu=compute.device.type == "cpu",
        mixed_precision="no" if compute.precision == "fp32" else compute.precision,
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),  # a batch of absent queries skips the decoder
            InitProcessGroupKwargs(timeout=_PATIENCE),
        ],
    )
    try:
        if accelerator.num_processes != launched:
            raise InputError(f"{launched} processes were started and would train apart; launch them with torchrun")
        if accelerator.distributed_type is DistributedType.FSDP and not accelerator.is_fsdp2:
            raise InputError("set fsdp_version: 2 in the accelerate configuration")
        if accelerator.is_fsdp2:
            # It would cast the decoder and the labelled times too. Autocast does the rest, as without FSDP.
            accelerator.state.fsdp_plugin.mixed_precision_policy = None
        if not accelerator.is_main_process:
            logging.getLogger("whenabouts").setLevel(logging.ERROR)
        yield accelerator, Compute(accelerator.device, compute.precision)
        if not is_in_team:
            accelerator.end_training()
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)  # or a later run in this process would inherit it


@contextmanager
def teamed(use_gpu: bool) -> Iterator[Team]:
    """For a job of several runs, which all take place within it."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ALONE
        return
    on_cpu = choose_compute(use_gpu=use_gpu).device.type == "cpu"
    state = PartialState(cpu=on_cpu, timeout=_PATIENCE)
    team = Team(state.process_index, state.num_processes, _gather)
    AcceleratorState._reset_state(reset_partial_state=True)
    if not team.is_main:
        logging.getLogger("whenabouts").setLevel(logging.ERROR)
    yield team
    dist.destroy_process_group()


def _gather(value: object) -> list[object]:
    values: list[object] = [None] * dist.get_world_size()
    dist.all_gather_object(values, value)
    return values
