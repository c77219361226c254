"""The layers of a transformer as OpenVINO operations, with weights in floats or in int8."""

from typing import Any

import numpy as np
from openvino import opset13 as ops

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Floats
from whenabouts.encoders.conversion.source_weights import Weights

Node = Any  # one of OpenVINO's

_ROWS_AT_ONCE = 1024  # of a table of words, which is 0.8 GB in SigLIP 2


def floats(values: Any) -> Node:
    return ops.constant(np.asarray(values, dtype=np.float32))


def integers(*values: int) -> Node:
    return ops.constant(np.array(values, dtype=np.int64))


def reshape(x: Node, *shape: int) -> Node:
    return ops.reshape(x, integers(*shape), False)


def transpose(x: Node, *order: int) -> Node:
    return ops.transpose(x, integers(*order))


class FloatLayers:
    def product(self, x: Node, weight: Floats) -> Node:
        # x: (1, tokens, inputs); weight: (outputs, inputs)
        return ops.matmul(x, floats(weight), False, True)

    def look_up(self, embedding: Weights, ids: Node) -> Node:
        return ops.gather(floats(embedding["weight"]), ids, 0)

    def linear(self, x: Node, layer: Weights) -> Node:
        product = self.product(x, layer["weight"])
        return ops.add(product, floats(layer["bias"])) if "bias" in layer else product

    def norm(self, x: Node, layer: Weights, epsilon: float) -> Node:
        standard = ops.mvn(x, integers(-1), True, epsilon, "inside_sqrt")
        return ops.add(ops.multiply(standard, floats(layer["weight"])), floats(layer["bias"]))

    def activate(self, x: Node, name: str) -> Node:
        match name:
            case "gelu":
                return ops.gelu(x, "erf")
            case "gelu_pytorch_tanh" | "gelu_new" | "gelu_fast":
                return self.tanh_gelu(x)
            case "quick_gelu":
                return ops.swish(x, floats(1.702))
            case "silu" | "swish":
                return ops.swish(x)
            case "relu":
                return ops.relu(x)
        raise ModelError(f"its activation {name!r} is not supported")

    def tanh_gelu(self, x: Node) -> Node:
        return ops.gelu(x, "tanh")

    def attend(self, query: Node, key: Node, value: Node, heads: int, causal: bool = False) -> Node:
        # each: (1, tokens, width)
        width = query.get_output_partial_shape(0)[2].get_length()
        apart = [transpose(reshape(one, 1, -1, heads, width // heads), 0, 2, 1, 3) for one in (query, key, value)]
        return reshape(transpose(ops.scaled_dot_product_attention(*apart, causal=causal), 0, 2, 1, 3), 1, -1, width)


class Int8Layers(FloatLayers):
    """Only the weights. OpenVINO quantises activations as they come, so no calibration pictures are needed."""

    def product(self, x: Node, weight: Floats) -> Node:
        codes, zeros, steps = map(ops.constant, _as_bytes(weight))
        return ops.matmul(x, _from_bytes(codes, zeros, steps), False, True)

    def look_up(self, embedding: Weights, ids: Node) -> Node:
        rows = embedding.shape("weight")[0]
        blocks = [
            _as_bytes(embedding.rows("weight", slice(first, min(first + _ROWS_AT_ONCE, rows))))
            for first in range(0, rows, _ROWS_AT_ONCE)
        ]
        # Scaled after the look-up, or OpenVINO may turn the whole table back into floats.
        return _from_bytes(*(ops.gather(ops.constant(np.vstack(part)), ids, 0) for part in zip(*blocks, strict=True)))


def _as_bytes(weight: Floats) -> tuple[Any, Any, Floats]:
    """The codes, and for each row the code of zero and the size of a step."""
    low, high = weight.min(axis=1, keepdims=True, initial=0), weight.max(axis=1, keepdims=True, initial=0)
    steps = np.maximum((high - low) / 255, np.float32(1e-12))
    zeros = np.rint(-low / steps)
    return np.rint(weight / steps + zeros).clip(0, 255).astype(np.uint8), zeros.astype(np.uint8), steps


def _from_bytes(codes: Node, zeros: Node, steps: Node) -> Node:
    return ops.multiply(ops.subtract(ops.convert(codes, "f32"), ops.convert(zeros, "f32")), steps)
