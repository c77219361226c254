"""int8 for x86 CPUs without VNNI, on which OpenVINO runs int8 weights at the speed of floats.

Each token is scaled to fit 8 bits as it comes, so no calibration pictures are needed. Alone that would ruin the
vectors, since a few channels dwarf the rest. A Hadamard rotation first spreads those out, and the weights undo it.
"""

import math

import numpy as np
from openvino import opset13 as ops

from whenabouts.core.types import Floats
from whenabouts.encoders.conversion.layers import Int8Layers, Node, floats, integers, reshape, transpose

_BLOCK = 32  # channels rotated together; more costs time and gains nothing
_WEIGHT_LIMIT = 63  # without VNNI two products are summed in 16 bits, which 8-bit weights would overflow
_HALF_RANGE = 127.5  # of an unsigned byte
_FEWEST_TOKENS = 16  # a layer that sees fewer costs too little to matter


class RotatedInt8Layers(Int8Layers):
    def __init__(self) -> None:
        self._inputs: dict[str, tuple[Node, Node]] = {}  # queries, keys and values share theirs

    def product(self, x: Node, weight: Floats) -> Node:
        if x.get_output_partial_shape(0).is_dynamic or x.shape[1] < _FEWEST_TOKENS:
            return super().product(x, weight)
        if x.name not in self._inputs:
            self._inputs[x.name] = _rotated_bytes(x)
        return _product(*self._inputs[x.name], weight)

    def tanh_gelu(self, x: Node) -> Node:
        """The same function, written with a sigmoid: tanh is slow on these CPUs."""
        slope = 2 * math.sqrt(2 / math.pi)
        factor = ops.add(ops.multiply(ops.multiply(x, x), floats(0.044715 * slope)), floats(slope))
        return ops.multiply(x, ops.sigmoid(ops.multiply(x, factor)))


def _rotated_bytes(x: Node) -> tuple[Node, Node]:
    """The rotated tokens as a picture one row high, and the scale of each."""
    shape = list(x.shape)
    rotation = _rotation(shape[-1])
    rotated = reshape(ops.matmul(reshape(x, -1, len(rotation)), floats(rotation), False, True), *shape)
    scale = ops.maximum(ops.reduce_max(ops.absolute(rotated), integers(-1), True), floats(1e-6))
    scaled = ops.multiply(rotated, ops.divide(floats(1), scale))
    levels = ops.fake_quantize(scaled, floats(-1), floats(1), floats(0), floats(255), 256)
    return transpose(reshape(levels, 1, 1, -1, shape[-1]), 0, 3, 1, 2), scale


def _product(picture: Node, scale: Node, weight: Floats) -> Node:
    # As a 1x1 convolution, whose int8 kernel is twice as fast as the matrix product's.
    rotation = _rotation(weight.shape[1])
    rotated = (weight.reshape(-1, len(rotation)) @ rotation.T).reshape(*weight.shape, 1, 1)
    steps = np.maximum(np.abs(rotated).max(axis=1, keepdims=True), 1e-12) / _WEIGHT_LIMIT
    codes = np.rint(rotated / steps).astype(np.int8)
    kernel = ops.multiply(ops.convert(ops.constant(codes), "f32"), floats(steps / _HALF_RANGE))
    product = ops.convolution(picture, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    centred = ops.add(product, floats(-(codes * steps).sum(axis=1)[None]))
    return ops.multiply(reshape(transpose(centred, 0, 2, 3, 1), 1, -1, len(weight)), scale)


def _rotation(width: int) -> Floats:
    rotation = np.ones((1, 1), dtype=np.float32)
    while len(rotation) < math.gcd(width, _BLOCK):
        rotation = np.block([[rotation, rotation], [rotation, -rotation]]) / math.sqrt(2)
    return rotation
