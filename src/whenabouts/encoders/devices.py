"""How much of this machine the user lets the models use."""

import os

from whenabouts.core.errors import InputError


def may_use_gpu() -> bool:
    if (device := os.environ.get("WHENABOUTS_DEVICE", "").lower() or "auto") not in ("auto", "cpu"):
        raise InputError(f"WHENABOUTS_DEVICE is {device!r}; choose from auto, cpu")
    return device == "auto"


def thread_limit() -> int | None:
    """Ray sets one for a worker."""
    return int(text) or None if (text := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() else None
