"""Video-LLaMA's checkpoint, as a tiny file with the published one's names and layout."""

import pytest
import torch
from modelling import build
from torch.nn.functional import layer_norm, linear, scaled_dot_product_attention
from torch.testing import assert_close

from whenabouts import ModelError

WIDTH, QUERIES, FRAMES, HEADS, LANGUAGE = 64, 2, 4, 4, 96
BERT = "video_Qformer.bert"


def published():
    shapes = {"llama_proj": (LANGUAGE, WIDTH), f"{BERT}.embeddings.LayerNorm": (WIDTH,)}
    layer = f"{BERT}.encoder.layer.0"
    for kind in ("attention", "crossattention"):
        shapes |= {f"{layer}.{kind}.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
        shapes |= {f"{layer}.{kind}.output.dense": (WIDTH, WIDTH), f"{layer}.{kind}.output.LayerNorm": (WIDTH,)}
    shapes |= {f"{layer}.intermediate_query.dense": (4 * WIDTH, WIDTH), f"{layer}.output_query.LayerNorm": (WIDTH,)}
    shapes |= {f"{layer}.output_query.dense": (WIDTH, 4 * WIDTH)}
    torch.manual_seed(3)
    weights = {f"{name}.weight": torch.randn(shape) / 4 for name, shape in shapes.items()}
    weights |= {f"{name}.bias": torch.randn(shape[0]) / 4 for name, shape in shapes.items()}
    return weights | {
        "video_query_tokens": torch.randn(1, QUERIES, WIDTH),
        "video_frame_position_embedding.weight": torch.randn(FRAMES, WIDTH),
        # Buffers are saved even where their module was frozen.
        f"{BERT}.embeddings.position_ids": torch.arange(512)[None],
        "Qformer.bert.embeddings.position_ids": torch.arange(512)[None],
        "llama_model.model.layers.0.self_attn.rotary_emb.inv_freq": torch.ones(8),
    }


def video_tokens(weights, frames):
    """What a BERT layer with cross-attention makes of those weights, computed by their published names."""

    def dense(name, x):
        return linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(name, x):
        return layer_norm(x, (WIDTH,), weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"], 1e-12)

    def attend(name, x, read):
        parts = (dense(f"{name}.self.{part}", one) for part, one in (("query", x), ("key", read), ("value", read)))
        mixed = scaled_dot_product_attention(*(one.unflatten(-1, (HEADS, -1)).transpose(0, 1) for one in parts))
        return norm(f"{name}.output", x + dense(f"{name}.output.dense", mixed.transpose(0, 1).flatten(1)))

    layer, x = f"{BERT}.encoder.layer.0", norm(f"{BERT}.embeddings", weights["video_query_tokens"][0])
    x = attend(f"{layer}.attention", x, x)
    x = attend(f"{layer}.crossattention", x, frames + weights["video_frame_position_embedding.weight"])
    hidden = torch.nn.functional.gelu(dense(f"{layer}.intermediate_query.dense", x))
    return dense("llama_proj", norm(f"{layer}.output_query", x + dense(f"{layer}.output_query.dense", hidden)))


def started_from(world, file, weights, *overrides):
    torch.save({"model": weights, "optimizer": {"state": {}}, "config": {"run": {}}, "scaler": None, "epoch": 2}, file)
    model = build(world, f"model.video={{frames: {FRAMES}, positions: false, video_llama: '{file}'}}", *overrides)
    model.initialise()
    return model.network.front_end


@torch.no_grad()
def test_the_front_end_computes_what_video_llama_does(world, tmp_path):
    front_end = started_from(world, tmp_path / "a.pth", weights := published())
    video = front_end(torch.randn(1, FRAMES, 17, WIDTH))
    assert_close(video.tokens[0], video_tokens(weights, video.frames[0]), atol=1e-4, rtol=1e-4)


def test_a_file_of_another_size_or_kind_is_refused(world, tmp_path):
    with pytest.raises(ModelError, match=r"llama_proj.weight in .* is \(128, 64\), and this model needs \(96, 64\)"):
        started_from(world, tmp_path / "a.pth", published() | {"llama_proj.weight": torch.zeros(128, WIDTH)})
    with pytest.raises(ModelError, match="not a Video-LLaMA checkpoint"):
        started_from(world, tmp_path / "a.pth", {"audio_query_tokens": torch.zeros(1)})
    with pytest.raises(ModelError, match="is no file"):
        build(world, f"model.video.video_llama={tmp_path / 'gone.pth'}").initialise()


def test_code_in_the_file_is_not_run(world, tmp_path):
    class Touching:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    with pytest.raises(ModelError, match="holds code"):
        started_from(world, tmp_path / "a.pth", published() | {"more": Touching()})
    assert not (tmp_path / "touched").exists()
