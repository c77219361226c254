"""Converts a CLIP, a SigLIP or a sentence model, in the number format that suits this processor."""

import json
import os
import time
from collections import deque
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
from safetensors.numpy import save_file

from whenabouts.encoders import processor
from whenabouts.encoders.conversion import graphs
from whenabouts.encoders.conversion.layers import FloatLayers, Int8Layers
from whenabouts.encoders.conversion.rotated_int8 import RotatedInt8Layers
from whenabouts.encoders.conversion.source_weights import Weights
from whenabouts.encoders.conversion.tokenisers import save_text_tokeniser
from whenabouts.encoders.manifest import TEXT_MODEL, FrameWeights, Manifest
from whenabouts.encoders.model_settings import (
    FRAME_TYPES,
    SIGLIP_TYPES,
    frame_tower,
    model_type,
    preprocessing,
    read_settings,
    text_tower,
)
from whenabouts.encoders.openvino_runtime import encode_in_parallel, frame_settings
from whenabouts.encoders.runtimes import Runtime

_TIMED_LAYERS, _TIMED_FRAMES = 4, 8  # the frames are for each core
_BF16_LEAD = 1.1  # int8 needs less memory, so bf16 must be this much faster


def convert_encoder(source: Path, target: Path, wanted: Collection[FrameWeights]) -> None:
    kind, weights = model_type(source), Weights(source)
    positions = "embeddings.position_embeddings" if kind == "bert" else "text_model.embeddings.position_embedding"
    tokens = save_text_tokeniser(source, target, weights.shape(f"{positions}.weight")[0], kind in SIGLIP_TYPES)
    text = text_graph(source, _int8_layers())
    ov.save_model(text, target / TEXT_MODEL, compress_to_fp16=False)

    frames, runtime = None, Runtime.INT8
    if kind in FRAME_TYPES:
        frames, runtime = preprocessing(source).format, quickest_runtime(source)
        convert_frames(source, target, {runtime.weights, *wanted})
    width = text.output().partial_shape[1].get_length()
    logit_scale = np.exp(weights["logit_scale"]).item() if "logit_scale" in weights else 1.0
    Manifest(width, logit_scale, tokens, frames, processor.kind(), runtime).save(target)


def convert_frames(source: Path, target: Path, wanted: Collection[FrameWeights]) -> None:
    for form in wanted:
        if form is FrameWeights.TORCH:
            _save_for_torch(source, target)
        else:
            graph = frame_graph(source, _layers_for(form))
            ov.save_model(graph, target / form.file, compress_to_fp16=form is FrameWeights.FLOAT)


def text_graph(source: Path, layers: FloatLayers) -> Any:
    kind = model_type(source)
    build = graphs.bert_text if kind == "bert" else graphs.siglip_text if kind in SIGLIP_TYPES else graphs.clip_text
    return build(Weights(source), text_tower(source), layers)


def frame_graph(source: Path, layers: FloatLayers, most_layers: int | None = None) -> Any:
    tower, build = frame_tower(source), graphs.clip_frames if model_type(source) == "clip" else graphs.siglip_frames
    tower = replace(tower, num_hidden_layers=min(tower.num_hidden_layers, most_layers or tower.num_hidden_layers))
    return build(Weights(source), tower, layers, preprocessing(source))


def quickest_runtime(source: Path) -> Runtime:
    if not processor.is_x86():
        return Runtime.FP32  # OpenVINO only simulates int8 on Arm
    if not processor.has_bf16():
        return Runtime.INT8
    int8, bf16 = (seconds_a_frame(source, one) for one in (Runtime.INT8, Runtime.BF16))  # either may win
    return Runtime.BF16 if bf16 * _BF16_LEAD < int8 else Runtime.INT8


def seconds_a_frame(source: Path, runtime: Runtime) -> float:
    """In the first few layers."""
    graph = frame_graph(source, _layers_for(runtime.weights), _TIMED_LAYERS)
    model = processor.core().compile_model(graph, "CPU", frame_settings(runtime))
    pictures = np.zeros((_TIMED_FRAMES * (os.cpu_count() or 1), *list(graph.input().shape)[1:]), np.uint8)
    deque(encode_in_parallel(model, pictures[::_TIMED_FRAMES]), maxlen=0)  # the first ones are slow
    started = time.perf_counter()
    deque(encode_in_parallel(model, pictures), maxlen=0)
    return (time.perf_counter() - started) / len(pictures)


def _layers_for(form: FrameWeights) -> FloatLayers:
    return _int8_layers() if form is FrameWeights.INT8 else FloatLayers()


def _int8_layers() -> Int8Layers:
    return RotatedInt8Layers() if processor.is_x86() and not processor.has_vnni() else Int8Layers()


def _save_for_torch(source: Path, target: Path) -> None:
    weights, file = Weights(source), target / FrameWeights.TORCH.file
    own = [name for name in weights.names() if name.startswith(("vision_model.", "visual_projection."))]
    save_file({name: weights[name].astype(np.float16) for name in own}, file)
    colours = preprocessing(source)
    settings = read_settings(source / "config.json") | {"image_mean": colours.mean, "image_std": colours.std}
    file.with_suffix(".json").write_text(json.dumps(settings), encoding="utf-8")
