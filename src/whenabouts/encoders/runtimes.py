"""Chooses what runs the frame tower on this machine."""

import logging
import os
import platform
import shutil
import sys
import time
from collections import deque
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import numpy as np

from whenabouts.core.errors import InputError, StorageError
from whenabouts.core.files import short_hash, write_atomically

log = logging.getLogger(__name__)

_TIMED_FRAMES = 4  # for each core
_BF16_LEAD = 1.1  # int8 needs less memory, so bf16 must be this much faster


class Runtime(StrEnum):
    AUTO = "auto"
    INT8 = "int8"  # OpenVINO
    BF16 = "bf16"  # OpenVINO
    FP32 = "fp32"  # PyTorch on the CPU
    CUDA = "cuda"
    MPS = "mps"
    INTEL_GPU = "intel-gpu"  # OpenVINO


def parse_runtime(name: str) -> Runtime:
    if name not in list(Runtime):
        raise InputError(f"unknown runtime {name!r}; choose from {', '.join(Runtime)}")
    return Runtime(name)


def may_use_gpu() -> bool:
    if (device := os.environ.get("WHENABOUTS_DEVICE", "").lower() or "auto") not in ("auto", "cpu"):
        raise InputError(f"WHENABOUTS_DEVICE is {device!r}; choose from auto, cpu")
    return device == "auto"


def gpu_runtime() -> Runtime | None:
    # Importing PyTorch takes seconds, so it is asked only where a GPU is likely.
    gpu = Runtime.MPS if sys.platform == "darwin" else Runtime.CUDA if shutil.which("nvidia-smi") else None
    if not (may_use_gpu() and gpu):
        return None
    from whenabouts.encoders.compute import explain_unused_nvidia_card, has_device

    if has_device(gpu):
        return gpu
    if gpu is Runtime.CUDA:
        explain_unused_nvidia_card()
    return None


def cpu_runtime(folder: Path, side: int) -> Runtime:
    """`folder` is the converted model's, which keeps the choice. `side` is that of its pictures."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return Runtime.FP32  # OpenVINO only simulates int8 on Arm
    from whenabouts.encoders import openvino_runtime

    choice = folder / f"runtime-{short_hash(repr(openvino_runtime.describe_cpu()))[:12]}.txt"
    with suppress(OSError, ValueError):
        return Runtime(choice.read_text(encoding="ascii"))
    runtime = Runtime.INT8
    if "BF16" in openvino_runtime.cpu_capabilities():  # it wins on some processors, and loses on others
        int8, bf16 = (_seconds_a_frame(folder, one, side) for one in (Runtime.INT8, Runtime.BF16))
        runtime = Runtime.BF16 if bf16 * _BF16_LEAD < int8 else Runtime.INT8
    if card := openvino_runtime.intel_gpu():
        log.info('This computer has "%s", which may index faster: try --runtime intel-gpu.', card[1])
    with suppress(StorageError):
        write_atomically(choice, runtime.encode())
    return runtime


def _seconds_a_frame(folder: Path, runtime: Runtime, side: int) -> float:
    from whenabouts.encoders.openvino_runtime import OpenVinoFrames

    try:
        model = OpenVinoFrames(folder, runtime)
    except StorageError:  # a read-only cache that has only the other one
        return np.inf
    pictures = np.zeros((_TIMED_FRAMES * (os.cpu_count() or 1), side, side, 3), np.uint8)
    deque(model.encode(pictures[::_TIMED_FRAMES]), maxlen=0)  # the first ones are slow
    started = time.perf_counter()
    deque(model.encode(pictures), maxlen=0)
    return (time.perf_counter() - started) / len(pictures)
