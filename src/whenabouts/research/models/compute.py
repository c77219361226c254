"""Chooses where a network runs, and in which precision."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import torch

from whenabouts.core.errors import GpuError
from whenabouts.encoders.devices import may_use_gpu
from whenabouts.encoders.pytorch.cards import check_card, gpu_error, has_device

log = logging.getLogger(__name__)

T = TypeVar("T")

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Compute:
    device: torch.device
    precision: str = "fp32"

    @property
    def dtype(self) -> torch.dtype:
        """Of frozen weights and of activations. Trained weights stay in fp32."""
        return DTYPES[self.precision]

    def autocast(self) -> AbstractContextManager[Any]:
        return torch.autocast(self.device.type, self.dtype, enabled=self.precision != "fp32")


def choose_compute(precision: str = "auto", use_gpu: bool = True) -> Compute:
    use_gpu = use_gpu and may_use_gpu()
    if use_gpu and has_device("cuda") and _has_kernels():
        device, fastest = "cuda", "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    elif use_gpu and has_device("mps"):
        device, fastest = "mps", "fp32"
    else:
        device, fastest = "cpu", "bf16" if torch.cpu._is_avx512_bf16_supported() else "fp32"
    return Compute(torch.device(device), fastest if precision == "auto" else precision)


def with_cpu_fallback(load: Callable[[Compute], T], compute: Compute, name: str) -> T:
    if compute.device.type != "cpu":
        try:
            return load(compute)
        except RuntimeError as error:
            log.warning("%s runs on the CPU, because %s", name, gpu_error(error))
        torch.get_device_module(compute.device).empty_cache()
        compute = choose_compute(use_gpu=False)
    return load(compute)


@cache
def _has_kernels() -> bool:
    try:
        check_card()
    except GpuError as error:
        log.warning("the CPU is used, because %s", error)
        return False
    return True
