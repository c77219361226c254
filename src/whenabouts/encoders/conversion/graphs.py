"""The towers of CLIP and SigLIP, and the sentence model, as OpenVINO graphs. Each takes one picture or sentence."""

from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from whenabouts.encoders.conversion.layers import FloatLayers, Node, floats, integers, reshape, transpose
from whenabouts.encoders.conversion.source_weights import Weights
from whenabouts.encoders.model_settings import Preprocessing, Tower

_PROJECTIONS = ("q_proj", "k_proj", "v_proj")


def clip_frames(weights: Weights, tower: Tower, layers: FloatLayers, colours: Preprocessing) -> Any:
    model = weights / "vision_model"
    pixels, patches = _patches(model / "embeddings.patch_embedding", tower, colours)
    x = ops.concat([floats(model["embeddings.class_embedding"][None, None]), patches], 1)
    x = ops.add(x, floats(model["embeddings.position_embedding.weight"]))
    x = _encoder(layers.norm(x, model / "pre_layrnorm", tower.layer_norm_eps), model, tower, layers)  # sic
    pooled = layers.norm(_token(x, 0), model / "post_layernorm", tower.layer_norm_eps)
    return _graph(pixels, layers.linear(pooled, weights / "visual_projection"))


def siglip_frames(weights: Weights, tower: Tower, layers: FloatLayers, colours: Preprocessing) -> Any:
    model = weights / "vision_model"
    pixels, patches = _patches(model / "embeddings.patch_embedding", tower, colours)
    x = _encoder(ops.add(patches, floats(model["embeddings.position_embedding.weight"])), model, tower, layers)
    x = layers.norm(x, model / "post_layernorm", tower.layer_norm_eps)
    return _graph(pixels, _attention_pool(x, model / "head", tower, layers))


def clip_text(weights: Weights, tower: Tower, layers: FloatLayers) -> Any:
    """It is causal, so it takes a sentence of any length, and the last token has seen it all."""
    model, ids = weights / "text_model", ops.parameter([1, -1], np.int64)
    words = layers.look_up(model / "embeddings.token_embedding", ids)
    x = ops.add(words, _positions(model["embeddings.position_embedding.weight"], ids))
    x = _token(_encoder(x, model, tower, layers, causal=True), -1)
    x = layers.norm(x, model / "final_layer_norm", tower.layer_norm_eps)
    return _graph(ids, layers.linear(x, weights / "text_projection"))


def siglip_text(weights: Weights, tower: Tower, layers: FloatLayers) -> Any:
    """It was trained on padded sentences, with no attention mask."""
    model = weights / "text_model"
    positions = model["embeddings.position_embedding.weight"]
    ids = ops.parameter([1, len(positions)], np.int64)
    x = ops.add(layers.look_up(model / "embeddings.token_embedding", ids), floats(positions))
    x = layers.norm(_token(_encoder(x, model, tower, layers), -1), model / "final_layer_norm", tower.layer_norm_eps)
    return _graph(ids, layers.linear(x, model / "head"))


def bert_text(weights: Weights, tower: Tower, layers: FloatLayers) -> Any:
    """The mean of its tokens, as sentence-transformers trains it."""
    embeddings, ids, epsilon = weights / "embeddings", ops.parameter([1, -1], np.int64), tower.layer_norm_eps
    positions = embeddings["position_embeddings.weight"] + embeddings["token_type_embeddings.weight"][0]
    x = ops.add(layers.look_up(embeddings / "word_embeddings", ids), _positions(positions, ids))
    x = layers.norm(x, embeddings / "LayerNorm", epsilon)
    for number in range(tower.num_hidden_layers):
        block = weights / "encoder.layer" / number
        query, key, value = (layers.linear(x, block / "attention.self" / name) for name in ("query", "key", "value"))
        attended = layers.attend(query, key, value, tower.num_attention_heads)
        x = ops.add(x, layers.linear(attended, block / "attention.output.dense"))
        x = layers.norm(x, block / "attention.output.LayerNorm", epsilon)
        hidden = layers.activate(layers.linear(x, block / "intermediate.dense"), tower.hidden_act)
        x = layers.norm(ops.add(x, layers.linear(hidden, block / "output.dense")), block / "output.LayerNorm", epsilon)
    return _graph(ids, ops.reduce_mean(x, integers(1), True))


def _encoder(x: Node, model: Weights, tower: Tower, layers: FloatLayers, causal: bool = False) -> Node:
    # x: (1, tokens, width)
    for number in range(tower.num_hidden_layers):
        block = model / "encoder.layers" / number
        normed = layers.norm(x, block / "layer_norm1", tower.layer_norm_eps)
        query, key, value = (layers.linear(normed, block / "self_attn" / name) for name in _PROJECTIONS)
        attended = layers.attend(query, key, value, tower.num_attention_heads, causal)
        x = ops.add(x, layers.linear(attended, block / "self_attn.out_proj"))
        x = ops.add(x, _mlp(layers.norm(x, block / "layer_norm2", tower.layer_norm_eps), block / "mlp", tower, layers))
    return x


def _mlp(x: Node, mlp: Weights, tower: Tower, layers: FloatLayers) -> Node:
    return layers.linear(layers.activate(layers.linear(x, mlp / "fc1"), tower.hidden_act), mlp / "fc2")


def _attention_pool(x: Node, head: Weights, tower: Tower, layers: FloatLayers) -> Node:
    weights, biases = np.split(head["attention.in_proj_weight"], 3), np.split(head["attention.in_proj_bias"], 3)
    query = floats(head["probe"] @ weights[0].T + biases[0])
    key, value = (ops.add(layers.product(x, weights[at]), floats(biases[at])) for at in (1, 2))
    x = layers.linear(layers.attend(query, key, value, tower.num_attention_heads), head / "attention.out_proj")
    return ops.add(x, _mlp(layers.norm(x, head / "layernorm", tower.layer_norm_eps), head / "mlp", tower, layers))


def _patches(embedding: Weights, tower: Tower, colours: Preprocessing) -> tuple[Node, Node]:
    """The input, and its tokens. This layer stays in floats: it is small, and a plain picture is sensitive to it."""
    side, patch, kernel = tower.image_size, tower.patch_size, embedding["weight"]
    if kernel.ndim == 2:  # NaFlex's is a linear layer over each patch's pixels
        kernel = kernel.reshape(-1, patch, patch, 3).transpose(0, 3, 1, 2).copy()
    pixels = ops.parameter([1, side, side, 3], np.uint8)
    centred = ops.subtract(ops.convert(pixels, "f32"), floats(255 * np.array(colours.mean)))
    picture = transpose(ops.divide(centred, floats(255 * np.array(colours.std))), 0, 3, 1, 2)
    grid = ops.convolution(picture, floats(kernel), [patch, patch], [0, 0], [0, 0], [1, 1])
    tokens = transpose(reshape(grid, 1, len(kernel), -1), 0, 2, 1)
    return pixels, ops.add(tokens, floats(embedding["bias"])) if "bias" in embedding else tokens


def _positions(table: Any, ids: Node) -> Node:
    return ops.slice(floats(table), integers(0), ops.gather(ops.shape_of(ids), integers(1), 0), integers(1))


def _token(x: Node, at: int) -> Node:
    return ops.gather(x, integers(at), 1)


def _graph(given: Node, vector: Node) -> Any:
    return ov.Model([reshape(vector, 1, -1)], [given])
