"""Chooses what runs the frame tower on this machine."""

import platform
import shutil
import sys
from enum import StrEnum

from whenabouts.core.errors import InputError


class Runtime(StrEnum):
    AUTO = "auto"
    INT8 = "int8"  # OpenVINO
    BF16 = "bf16"  # OpenVINO
    FP32 = "fp32"  # PyTorch on the CPU
    CUDA = "cuda"
    MPS = "mps"


def parse_runtime(name: str) -> Runtime:
    if name not in list(Runtime):
        raise InputError(f"unknown runtime {name!r}; choose from {', '.join(Runtime)}")
    return Runtime(name)


def best_runtime() -> Runtime:
    # Importing PyTorch takes seconds, so it is asked only where a GPU is likely.
    gpu = Runtime.MPS if sys.platform == "darwin" else Runtime.CUDA if shutil.which("nvidia-smi") else None
    if gpu:
        from whenabouts.encoders.torch_runtime import has_device

        if has_device(gpu):
            return gpu
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return Runtime.FP32  # OpenVINO only simulates int8 on Arm

    from whenabouts.encoders.openvino_runtime import cpu_capabilities

    # bf16 beats int8 only with matrix units (AMX). OpenVINO does not list those, but they come with FP16.
    return Runtime.BF16 if {"BF16", "FP16"} <= set(cpu_capabilities()) else Runtime.INT8
