"""DETR with a ResNet, as an OpenVINO graph that takes a picture of any size."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from whenabouts.core.errors import ModelError
from whenabouts.encoders import processor
from whenabouts.encoders.conversion.layers import FloatLayers, Int8Layers, Node, floats, reshape, transpose
from whenabouts.encoders.conversion.resnet import Int8ResNet, ResNet
from whenabouts.encoders.conversion.source_weights import Weights
from whenabouts.encoders.manifest import DETECTOR_CLASSES, DETECTOR_MODEL
from whenabouts.encoders.model_settings import read_settings

_EPSILON = 1e-5
_LONGEST_WAVE = 10_000


def convert_detector(source: Path, target: Path) -> None:
    settings = read_settings(source / "config.json")
    if settings.get("dilation"):
        raise ModelError("only DETR with a plain ResNet is converted; export another detector as an ONNX file")
    graph = detr_graph(source, processor.is_x86())  # OpenVINO only simulates int8 on Arm
    ov.save_model(graph, target / DETECTOR_MODEL, compress_to_fp16=not processor.is_x86())
    names = [settings["id2label"][str(at)] for at in range(len(settings["id2label"]))]
    (target / DETECTOR_CLASSES).write_text(json.dumps(names), encoding="utf-8")


def detr_graph(source: Path, int8: bool) -> Any:
    """It gives `logits`, whose last class is "nothing", and `pred_boxes`, as transformers does."""
    weights, settings = Weights(source), read_settings(source / "config.json")
    colours, model = read_settings(source / "preprocessor_config.json"), weights / "model"
    backbone = (Int8ResNet if int8 else ResNet)(
        model / "backbone.conv_encoder.model", colours["image_mean"], colours["image_std"]
    )
    pixels = ops.parameter([1, -1, -1, 3], np.uint8)
    projection, width = model / "input_projection", settings["d_model"]
    grid = backbone.convolve(backbone.features(pixels), projection["weight"], projection["bias"])
    x = transpose(reshape(grid, 1, width, -1), 0, 2, 1)  # (1, cells, width)

    transformer = _Transformer(model, settings, Int8Layers() if int8 else FloatLayers())
    places = _sine_positions(grid, width)
    found, layers = transformer.decode(transformer.encode(x, places), places), FloatLayers()
    logits, boxes = layers.linear(found, weights / "class_labels_classifier"), found
    for number, activate in enumerate((ops.relu, ops.relu, ops.sigmoid)):
        boxes = activate(layers.linear(boxes, weights / "bbox_predictor.layers" / number))
    for name, output in (("logits", logits), ("pred_boxes", boxes)):
        output.output(0).get_tensor().set_names({name})
    return ov.Model([logits, boxes], [pixels])


class _Transformer:
    def __init__(self, model: Weights, settings: dict[str, Any], layers: FloatLayers) -> None:
        self._model, self._settings, self._layers = model, settings, layers

    def encode(self, x: Node, places: Node) -> Node:
        for number in range(self._settings["encoder_layers"]):
            block, placed = self._model / "encoder.layers" / number, ops.add(x, places)
            x = self._feed_forward(self._attend(x, placed, placed, x, block, "self_attn"), block)
        return x

    def decode(self, cells: Node, places: Node) -> Node:
        queries = self._model["query_position_embeddings.weight"][None]
        x, placed = floats(np.zeros_like(queries)), ops.add(cells, places)
        for number in range(self._settings["decoder_layers"]):
            block, asking = self._model / "decoder.layers" / number, ops.add(x, floats(queries))
            x = self._attend(x, asking, asking, x, block, "self_attn")
            x = self._attend(x, ops.add(x, floats(queries)), placed, cells, block, "encoder_attn")
            x = self._feed_forward(x, block)
        return self._layers.norm(x, self._model / "decoder.layernorm", _EPSILON)

    def _attend(self, x: Node, query: Node, key: Node, value: Node, block: Weights, name: str) -> Node:
        layers, own = self._layers, block / name
        query, key, value = map(layers.linear, (query, key, value), (own / f"{one}_proj" for one in "qkv"))
        attended = layers.attend(query, key, value, self._settings["encoder_attention_heads"])
        x = ops.add(x, layers.linear(attended, own / "out_proj"))
        return layers.norm(x, block / f"{name}_layer_norm", _EPSILON)

    def _feed_forward(self, x: Node, block: Weights) -> Node:
        layers = self._layers
        hidden = layers.activate(layers.linear(x, block / "fc1"), self._settings["activation_function"])
        return layers.norm(ops.add(x, layers.linear(hidden, block / "fc2")), block / "final_layer_norm", _EPSILON)


def _sine_positions(grid: Node, width: int) -> Node:
    """(1, cells, width): waves down the picture, and then across it."""
    half = width // 2
    rates, phases = 2 * np.pi / _LONGEST_WAVE ** (np.arange(half) // 2 * 2 / half), np.arange(half) % 2 * np.pi / 2
    shape, total = ops.convert(ops.shape_of(grid), "f32"), floats(0)
    for axis, (layout, pad) in enumerate((((-1, 1, 1), (0, half)), ((1, -1, 1), (half, 0))), 2):
        count = ops.gather(shape, ops.constant(axis), 0)
        shares = ops.divide(ops.add(ops.range(floats(0), count, floats(1), "f32"), floats(1)), count)
        angles = ops.multiply(reshape(shares, *layout), floats(np.pad(rates, pad)))
        total = ops.add(total, ops.sin(ops.add(angles, floats(np.pad(phases, pad)))))
    return reshape(total, 1, -1, width)
