"""A ResNet of bottleneck blocks as OpenVINO operations, in floats or in int8."""

from collections.abc import Sequence
from itertools import count, takewhile

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from whenabouts.core.types import Floats
from whenabouts.encoders import processor
from whenabouts.encoders.conversion.layers import Node, floats, transpose
from whenabouts.encoders.conversion.source_weights import Weights

_EPSILON = 1e-5
_STAGES = 4
_PICTURES, _SIDE, _LEAVES = 8, 256, 300


class ResNet:
    def __init__(self, model: Weights, mean: Sequence[float], std: Sequence[float]) -> None:
        self._model, self._mean, self._std = model, 255 * np.array(mean), 255 * np.array(std)
        self.activations: list[Node] = []

    def features(self, pixels: Node) -> Node:
        # pixels: (1, height, width, 3) bytes
        x = ops.divide(ops.subtract(ops.convert(pixels, "f32"), floats(self._mean)), floats(self._std))
        x = self._activate(self._layer(self._given(transpose(x, 0, 3, 1, 2)), self._model, "conv1", "bn1", 2))
        x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
        for stage in range(1, _STAGES + 1):
            blocks = (self._model / f"layer{stage}" / number for number in count())
            for number, block in enumerate(takewhile(lambda one: "conv1.weight" in one, blocks)):
                x = self._bottleneck(x, block, 2 if stage > 1 and not number else 1)
        return x

    def convolve(self, x: Node, kernel: Floats, bias: Floats, stride: int = 1) -> Node:
        pad = [kernel.shape[-1] // 2] * 2
        return ops.add(ops.convolution(x, self._kernel(kernel), [stride] * 2, pad, pad, [1, 1]), _by_channel(bias))

    def _bottleneck(self, x: Node, block: Weights, stride: int) -> Node:
        inner = self._activate(self._layer(x, block, "conv1", "bn1"))
        inner = self._activate(self._layer(inner, block, "conv2", "bn2", stride))
        if "downsample.0.weight" in block:
            x = self._layer(x, block, "downsample.0", "downsample.1", stride)
        return self._activate(ops.add(self._layer(inner, block, "conv3", "bn3"), x))

    def _layer(self, x: Node, block: Weights, convolution: str, norm: str, stride: int = 1) -> Node:
        """With its batch normalisation folded in."""
        own = block / norm
        gain = own["weight"] / np.sqrt(own["running_var"] + _EPSILON)
        kernel = block[f"{convolution}.weight"] * gain[:, None, None, None]
        return self.convolve(x, kernel, own["bias"] - gain * own["running_mean"], stride)

    def _given(self, x: Node) -> Node:
        return x

    def _activate(self, x: Node) -> Node:
        self.activations.append(ops.relu(x))
        return self.activations[-1]

    def _kernel(self, kernel: Floats) -> Node:
        return floats(kernel)


class Int8ResNet(ResNet):
    """Each layer's range is measured on made-up pictures, so that no real ones need be shipped."""

    def __init__(self, model: Weights, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__(model, mean, std)
        plain, pixels = ResNet(model, mean, std), ops.parameter([1, _SIDE, _SIDE, 3], np.uint8)
        plain.features(pixels)
        graph = ov.Model([ops.reduce_max(one, np.arange(4)) for one in plain.activations], [pixels])
        run = processor.core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        peaks = [run(_dead_leaves(seed)[None]).to_tuple() for seed in range(_PICTURES)]
        self._ranges = iter(np.mean(peaks, axis=0))
        self._limit = 127 if processor.has_vnni() else 63  # without VNNI two products are summed in 16 bits

    def _given(self, x: Node) -> Node:
        step = (np.maximum(self._mean, 255 - self._mean) / self._std).max() / 127
        return _quantised(x, -128 * step, 127 * step)

    def _activate(self, x: Node) -> Node:
        return _quantised(ops.relu(x), 0, next(self._ranges))

    def _kernel(self, kernel: Floats) -> Node:
        steps = np.maximum(np.abs(kernel).max(axis=(1, 2, 3), keepdims=True), 1e-12) / self._limit
        return ops.multiply(ops.convert(ops.constant(np.rint(kernel / steps).astype(np.int8)), "f32"), floats(steps))


def _quantised(x: Node, low: float, high: float) -> Node:
    return ops.fake_quantize(x, floats(low), floats(high), floats(low), floats(high), 256)


def _by_channel(values: Floats) -> Node:
    return floats(values[None, :, None, None])


def _dead_leaves(seed: int) -> np.ndarray:
    """Discs of all sizes that cover each other, which have the edges and the spectrum of a photograph."""
    rng, picture = np.random.default_rng(seed), np.full((_SIDE, _SIDE, 3), 128.0)
    rows, columns = np.ogrid[:_SIDE, :_SIDE]
    for radius in np.sort(_SIDE / 40 / np.sqrt(rng.uniform(0.002, 1, _LEAVES)))[::-1]:
        row, column = rng.uniform(0, _SIDE, 2)
        picture[(rows - row) ** 2 + (columns - column) ** 2 < radius**2] = rng.uniform(0, 255) + rng.normal(0, 30, 3)
    return picture.clip(0, 255).astype(np.uint8)
