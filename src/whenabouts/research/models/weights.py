"""Reads and writes the trained weights of a network, whole even where FSDP has sharded them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from whenabouts.core.errors import ModelError
from whenabouts.core.files import write_atomically


def trained_parameters(network: nn.Module) -> dict[str, nn.Parameter]:
    return {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}


def trained_weights(network: nn.Module) -> dict[str, Tensor]:
    """Every process must call this."""
    return {name: gathered(parameter) for name, parameter in trained_parameters(network).items()}


def gathered(tensor: Any) -> Tensor:
    whole: Tensor = tensor.full_tensor() if hasattr(tensor, "full_tensor") else tensor
    return whole.detach().to("cpu", copy=True).contiguous()


def placed_like(whole: Tensor, parameter: Any) -> Tensor:
    if not hasattr(parameter, "device_mesh"):
        return whole.to(parameter.device)
    from torch.distributed.tensor import distribute_tensor

    return distribute_tensor(whole.to(parameter.device), parameter.device_mesh, parameter.placements)


@torch.no_grad()
def set_weights(network: nn.Module, weights: Mapping[str, Tensor], source: object) -> None:
    parameters = trained_parameters(network)
    for name in sorted(parameters.keys() | weights.keys()):
        if name not in weights or name not in parameters or weights[name].shape != parameters[name].shape:
            raise ModelError(f"the weights in {source} are not those of this model: they differ in {name}")
    for name, parameter in parameters.items():
        parameter.copy_(placed_like(weights[name], parameter))


def write_weights(path: Path, weights: dict[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    write_atomically(path, save(weights, metadata))


def read_weights(path: Path) -> dict[str, Tensor]:
    try:
        return load(path.read_bytes())  # not mapped, since Windows cannot replace a file that is
    except (OSError, SafetensorError) as error:
        raise ModelError(f"cannot read {path}: {error}") from error
