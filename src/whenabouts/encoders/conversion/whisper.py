"""Fills CTranslate2's description of Whisper from a model's safetensors."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

from whenabouts.core.errors import ModelError
from whenabouts.encoders.conversion.source_weights import Weights
from whenabouts.encoders.conversion.tokenisers import JSON_FILE, read_tokeniser
from whenabouts.encoders.model_settings import read_settings


def convert_whisper(source: Path, target: Path) -> None:
    """To int8, in the folder that faster-whisper takes."""
    config, weights = read_settings(source / "config.json"), Weights(source)
    if not (tokeniser := read_tokeniser(source)):
        raise ModelError(f"it has no {JSON_FILE}")
    tokeniser.save(str(target / JSON_FILE), pretty=False)
    (target / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))
    vocabulary = sorted(ids := tokeniser.get_vocab(), key=ids.__getitem__)  # it may lack the last, for times

    sizes = [config[f"{part}_{size}"] for part in ("encoder", "decoder") for size in ("layers", "attention_heads")]
    spec, model = WhisperSpec(*sizes), weights / "model"
    _fill_stack(spec.encoder, model / "encoder")
    _fill_stack(spec.decoder, model / "decoder")
    _fill_linear(spec.encoder.conv1, model / "encoder.conv1")
    _fill_linear(spec.encoder.conv2, model / "encoder.conv2")
    spec.decoder.embeddings.weight = words = model["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = words if config.get("tie_word_embeddings", True) else weights["proj_out.weight"]
    spec.register_vocabulary(vocabulary + [f"<|{step / 50:.2f}|>" for step in range(len(words) - len(vocabulary))])

    rules = config | read_settings(source / "generation_config.json")
    upper_heads = product(range(sizes[2] // 2, sizes[2]), range(sizes[3]))
    spec.config.alignment_heads = rules.get("alignment_heads") or list(upper_heads)
    spec.config.suppress_ids = rules.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = rules.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))
    spec.validate()
    spec.optimize("int8")
    spec.save(str(target))


def _fill_stack(spec: Any, stack: Weights) -> None:
    spec.position_encodings.encodings = stack["embed_positions.weight"]
    _fill_norm(spec.layer_norm, stack / "layer_norm")
    for number, layer in enumerate(spec.layer):
        block = stack / "layers" / number
        _fill_attention(layer.self_attention, block, "self_attn", ("qkv", "o"))
        if hasattr(layer, "attention"):
            _fill_attention(layer.attention, block, "encoder_attn", ("q", "kv", "o"))
        _fill_linear(layer.ffn.linear_0, block / "fc1")
        _fill_linear(layer.ffn.linear_1, block / "fc2")
        _fill_norm(layer.ffn.layer_norm, block / "final_layer_norm")


def _fill_attention(spec: Any, block: Weights, name: str, fused: tuple[str, ...]) -> None:
    """`fused` tells which projections CTranslate2 keeps as one layer."""
    _fill_norm(spec.layer_norm, block / f"{name}_layer_norm")
    for linear, letters in zip(spec.linear, fused, strict=True):
        _fill_linear(linear, *(block / name / f"{'out' if letter == 'o' else letter}_proj" for letter in letters))


def _fill_linear(spec: Any, *parts: Weights) -> None:
    biases = [one["bias"] if "bias" in one else np.zeros(one.shape("weight")[0], np.float32) for one in parts]
    spec.weight, spec.bias = np.concatenate([one["weight"] for one in parts]), np.concatenate(biases)


def _fill_norm(spec: Any, norm: Weights) -> None:
    spec.gamma, spec.beta = norm["weight"], norm["bias"]
