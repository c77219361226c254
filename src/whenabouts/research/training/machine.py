"""How large and how fast this machine is, for training."""

import time
from dataclasses import dataclass

import psutil
import torch

from whenabouts.research.models.compute import choose_compute

_SECONDS = 0.3


@dataclass(frozen=True)
class Machine:
    name: str
    devices: int
    gigabytes: float  # of each, as is the speed
    gigaflops: float
    bytes_per_weight: int


def measure_machine(precision: str = "auto", use_gpu: bool = True) -> Machine:
    compute = choose_compute(precision, use_gpu)
    if compute.device.type == "cuda":
        card = torch.cuda.get_device_properties(compute.device)
        name, devices, memory, side = card.name, torch.cuda.device_count(), card.total_memory, 4096
    else:
        name = f"CPU with {torch.get_num_threads()} threads" if compute.device.type == "cpu" else "Apple GPU"
        devices, memory, side = 1, psutil.virtual_memory().total, 1024
    square = torch.randn(side, side, device=compute.device, dtype=compute.dtype)
    float((square @ square)[0, 0])  # the first is slow
    began, products = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < _SECONDS:
        float((square @ square)[0, 0])  # which waits for a GPU
        products += 1
    speed = 2 * side**3 * products / seconds / 1e9
    return Machine(f"{name}, in {compute.precision}", devices, memory / 1e9, speed, compute.dtype.itemsize)
