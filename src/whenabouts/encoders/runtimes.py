"""Chooses what runs the frame tower on this machine."""

import os
import platform
import shutil
import sys
from enum import StrEnum

from whenabouts.core.errors import InputError
from whenabouts.core.extras import has_extra, install_line, require_extra
from whenabouts.encoders.cache import tell_once
from whenabouts.encoders.devices import may_use_gpu
from whenabouts.encoders.manifest import FrameWeights, Manifest


class Runtime(StrEnum):
    AUTO = "auto"
    INT8 = "int8"  # OpenVINO on the CPU, as are the next two
    BF16 = "bf16"
    FP32 = "fp32"
    CUDA = "cuda"  # PyTorch, as is the next
    MPS = "mps"
    INTEL_GPU = "intel-gpu"  # OpenVINO

    @property
    def weights(self) -> FrameWeights:
        if self in (Runtime.CUDA, Runtime.MPS):
            return FrameWeights.TORCH
        return FrameWeights.INT8 if self is Runtime.INT8 else FrameWeights.FLOAT


def parse_runtime(name: str) -> Runtime:
    if name not in list(Runtime):
        raise InputError(f"unknown runtime {name!r}; choose from {', '.join(Runtime)}")
    if Runtime(name).weights is FrameWeights.TORCH:
        require_extra("gpu", f"the runtime {name}")
    return Runtime(name)


def extra_weights(asked: Runtime) -> list[FrameWeights]:
    """What to convert beside the CPU's own weights, which serve when a GPU fails."""
    return [runtime.weights] if (runtime := gpu_runtime() if asked is Runtime.AUTO else asked) else []


def gpu_runtime() -> Runtime | None:
    # Importing PyTorch takes seconds, so it is asked only where a GPU is likely.
    if not (may_use_gpu() and (gpu := _likely_gpu())):
        return None
    if not has_extra("gpu"):
        card = "NVIDIA card" if gpu is Runtime.CUDA else "Apple GPU"
        tell_once(f"This computer's {card} may index much faster. To use it, run: {install_line('gpu')}")
        return None
    from whenabouts.encoders.pytorch.cards import explain_unused_nvidia_card, has_device

    if has_device(gpu):
        return gpu
    if gpu is Runtime.CUDA:
        explain_unused_nvidia_card()
    return None


def cpu_runtime(manifest: Manifest) -> Runtime:
    """The one that the model was converted for. A cache that was copied from another machine works too."""
    from whenabouts.encoders import processor

    if card := may_use_gpu() and processor.intel_gpu():
        tell_once(f'This computer has "{card[1]}", which may index faster: try --runtime intel-gpu.')
    if manifest.processor != (kind := processor.kind()):
        tell_once(
            f"The model was converted for another kind of processor ({manifest.processor}) than this ({kind})."
            ' "whenabouts download" converts it again, which may index faster.'
        )
    runtime = Runtime(manifest.runtime)
    return Runtime.FP32 if runtime is Runtime.BF16 and not processor.has_bf16() else runtime


def _likely_gpu() -> Runtime | None:
    if sys.platform == "darwin":
        return Runtime.MPS if platform.machine() == "arm64" else None
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return Runtime.CUDA if shutil.which("nvidia-smi") and not is_hidden else None
