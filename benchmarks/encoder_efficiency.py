"""How near the encoder runs to this CPU's peak.

python benchmarks/encoder_efficiency.py
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from results import table

from whenabouts.encoders.processor import ov  # imported there with its telemetry off
from whenabouts.loading import load_encoder
from whenabouts.research.models.compute import DTYPES

FRAMES, SIDE = 100, 3072
TOKENS, WIDTH, LAYERS = 196, 768, 12  # the default encoder's
FRAME_OPERATIONS = 2 * TOKENS * WIDTH * (LAYERS * (12 * WIDTH + 2 * TOKENS) + 3 * WIDTH)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def openvino_product(runtime: str) -> Callable[[], object]:
    """With int8, the inputs are rounded once for all, which is quicker than the encoder's way."""
    ops, rng = ov.opset13, np.random.default_rng(0)
    given, weights = (rng.integers(0, 8, (SIDE, SIDE)).astype(np.float32) for _ in range(2))
    left = inputs = ops.parameter(given.shape, np.float32)
    right = ops.constant(weights)
    if runtime == "int8":
        left = ops.fake_quantize(left, *map(np.float32, (0, 255, 0, 255)), 256)
        right = ops.fake_quantize(right, *map(np.float32, (-127, 127, -127, 127)), 255)
    layer = ov.Model([ops.matmul(left, right, False, True)], [inputs])
    compiled = ov.Core().compile_model(
        layer, "CPU", {"INFERENCE_PRECISION_HINT": "bf16" if runtime == "bf16" else "f32"}
    )
    return partial(compiled, given, share_inputs=True, share_outputs=True)


def torch_product(runtime: str) -> Callable[[], object]:
    given = torch.randint(0, 8, (SIDE, SIDE)).float()
    if runtime == "int8":  # the plain product has no VNNI kernel
        return partial(torch.ao.nn.quantized.Linear(SIDE, SIDE), torch.quantize_per_tensor(given, 1.0, 0, torch.quint8))
    return partial(torch.matmul, *[given.to(DTYPES[runtime])] * 2)


def peak(runtime: str) -> float:
    """Operations a second, in the quickest of several large products by either library."""
    products = openvino_product(runtime), torch_product(runtime)
    return 2 * SIDE**3 / min(seconds_of(product) for product in products for _ in range(10))


def efficiency() -> None:
    with table(
        "encoder-efficiency",
        "Runtime",
        "Frames a second",
        "Encoder, G operations a second",
        "Matrix product",
        "Share, %",
    ) as row:
        pictures = np.random.default_rng(0).integers(0, 256, (FRAMES, 224, 224, 3), np.uint8)
        for runtime in ("int8", "bf16", "fp32"):
            encoder = load_encoder(runtime=runtime)
            list(encoder.encode_frames(pictures[:8]))
            rate, most = FRAMES / seconds_of(partial(list, encoder.encode_frames(pictures))), peak(runtime)
            own = rate * FRAME_OPERATIONS
            row(f"`{runtime}`", rate, round(own / 1e9), round(most / 1e9), round(100 * own / most))


if __name__ == "__main__":
    efficiency()
