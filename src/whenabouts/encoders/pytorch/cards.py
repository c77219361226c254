"""Whether PyTorch can use a GPU, and why not."""

import warnings

import torch

from whenabouts.core.errors import GpuError
from whenabouts.encoders.cache import tell_once


def has_device(device: str) -> bool:
    with warnings.catch_warnings(action="ignore"):  # about the driver, which is explained in fewer words
        return bool(torch.get_device_module(device).is_available())


def gpu_error(error: RuntimeError) -> GpuError:
    cause = str(error).strip().partition("\n")[0]
    if "out of memory" in cause or "ALLOC_FAILED" in cause:
        return GpuError("the GPU is out of memory")
    return GpuError(f"the GPU failed: {cause}")


def check_card() -> None:
    """A build for newer cards finds an old one, and fails only when it first computes."""
    with warnings.catch_warnings(action="ignore"):
        major, minor = torch.cuda.get_device_capability()
        built_for = [int("".join(filter(str.isdigit, one))) for one in torch.cuda.get_arch_list() if "_" in one]
    if 10 * major + minor < min(built_for, default=0):
        raise GpuError(
            f"the {torch.cuda.get_device_name()} is too old for PyTorch {torch.__version__};"
            " a build for an earlier CUDA may support it"
        )


def explain_unused_nvidia_card() -> None:
    if torch.version.cuda:
        why = f"PyTorch cannot reach it. Its driver may be too old for CUDA {torch.version.cuda}"
    else:
        why = "this PyTorch was built without CUDA. Install its CUDA build to index much faster"
    tell_once(f"The NVIDIA card is not used, because {why}.")
