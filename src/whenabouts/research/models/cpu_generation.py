"""Readies a model for generation. On x86 CPUs, a token takes as long as reading the weights does."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from whenabouts.research.models.compute import Compute, choose_compute, with_cpu_fallback
from whenabouts.research.models.pretrained import load_model


class _HalfLinear(nn.Module):
    """For CPUs without bf16: keeps its weights in fp16, and computes in fp32."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach(), linear.bias)
        self.weight = torch.empty(0)  # models read their dtype from it

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)
        return outputs


def load_for_generation(kind: Any, name: str, config: Any) -> tuple[Any, Compute]:
    def load(compute: Compute) -> tuple[Any, Compute]:
        for_generation(model := load_model(kind, name, config, compute.dtype), compute)
        return model, compute

    return with_cpu_fallback(load, choose_compute(), name)


def for_generation(model: nn.Module, compute: Compute) -> None:
    model.to(compute.device).eval()
    if compute == Compute(torch.device("cpu"), "fp32") and torch.backends.quantized.engine in ("x86", "fbgemm"):
        for parent in [one for one in model.modules() if not isinstance(one, nn.Linear)]:
            for name, child in parent.named_children():
                if isinstance(child, nn.Linear):
                    setattr(parent, name, _HalfLinear(child))


def cache_argument(model: nn.Module) -> str:
    """Releases of transformers differ in what they call the cache of keys and values."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


@contextmanager
def kernels_for(tokens: int) -> Iterator[None]:
    """oneDNN repacks bf16 weights in every call, which for one token costs more than the product."""
    switch = torch.backends.mkldnn
    if tokens > 1 or not switch.enabled:
        yield
        return
    switch.enabled = False  # type: ignore[assignment]
    try:
        yield
    finally:
        switch.enabled = True  # type: ignore[assignment]
