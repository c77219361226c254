"""What OpenVINO can do on this machine."""

import platform
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import openvino as ov

GROUP_SIZE = "DYNAMIC_QUANTIZATION_GROUP_SIZE"


@cache
def core() -> Any:
    return ov.Core()


def kind() -> str:
    """All that a conversion depends on."""
    return " ".join(["x86", *["VNNI"] * has_vnni(), *["bf16"] * has_bf16()]) if is_x86() else "Arm"


def is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


@cache
def has_vnni() -> bool:
    """OpenVINO does not list it, but quantises activations only with it. So see whether that changes a result."""
    ops, rng = ov.opset13, np.random.default_rng(0)
    tokens = ops.parameter([1, 16, 256], np.float32)
    codes = ops.convert(ops.constant(rng.integers(0, 256, (64, 256), dtype=np.uint8)), "f32")
    centred = ops.subtract(codes, ops.convert(ops.constant(rng.integers(120, 136, (64, 1), dtype=np.uint8)), "f32"))
    weights = ops.multiply(centred, ops.constant(rng.random((64, 1), dtype=np.float32)))
    layer = ov.Model([ops.matmul(tokens, weights, False, True)], [tokens])
    given = rng.standard_normal((1, 16, 256), dtype=np.float32)
    plain, quantised = (
        core().compile_model(layer, "CPU", {"INFERENCE_PRECISION_HINT": "f32", GROUP_SIZE: size})(given)[0]
        for size in ("0", "128")
    )
    return not np.array_equal(plain, quantised)


def describe() -> list[Any]:
    """All that a compiled model depends on."""
    properties = ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    return [ov.__version__, *(core().get_property("CPU", name) for name in properties)]


def intel_gpu() -> tuple[str, str] | None:
    """OpenVINO's name for it, and its own. OpenVINO also lists other makers' cards, which it runs badly."""
    with suppress(RuntimeError):
        devices = [device for device in core().available_devices if device.startswith("GPU")]
        names = {device: core().get_property(device, "FULL_DEVICE_NAME") for device in devices}
        return next(((device, name) for device, name in names.items() if "Intel" in name), None)
    return None
