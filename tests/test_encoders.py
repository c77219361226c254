"""Each kind of model and each runtime must give the vectors that transformers itself gives."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download
from modelling import NEEDS_GPU, SMALL, save_tiny_siglip
from PIL import Image

from whenabouts.core.types import unit
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.cache import cache_folder, converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.sources import fetch
from whenabouts.loading import load_encoder
from whenabouts.media.container import open_video
from whenabouts.media.frame_conversion import FrameConverter

SENTENCES = ["a cat", "A cup of Coffee, on a table.", "eine größere Rakete"]


@pytest.fixture(scope="module")
def own_cache(tmp_path_factory):
    """It holds a link to the default encoder, which is slow to convert."""
    folder, default = tmp_path_factory.mktemp("cache"), converted(DEFAULT_ENCODER)
    link = folder / default.relative_to(cache_folder())
    link.parent.mkdir()
    link.symlink_to(default, target_is_directory=True)
    return folder


@pytest.fixture
def scratch_cache(own_cache, monkeypatch):
    """Keeps throwaway models out of the user's cache."""
    monkeypatch.setenv("WHENABOUTS_CACHE", str(own_cache))


@pytest.fixture(scope="module")
def tiny_clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-clip")
    torch.manual_seed(0)
    vision = {**SMALL, "image_size": 64, "patch_size": 16}
    config = transformers.CLIPConfig(text_config=SMALL, vision_config=vision, projection_dim=32)
    transformers.CLIPModel(config).save_pretrained(folder)
    transformers.CLIPImageProcessorPil(size={"shortest_edge": 64}, crop_size=64).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained("microsoft/xclip-base-patch32").save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny_naflex(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-naflex")
    torch.manual_seed(0)
    config = transformers.Siglip2Config(
        text_config={**SMALL, "vocab_size": 256_000}, vision_config={**SMALL, "num_patches": 16}
    )
    transformers.Siglip2Model(config).save_pretrained(folder)
    transformers.Siglip2ImageProcessorPil(max_num_patches=16).save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer.model", "tokenizer_config.json"):
        shutil.copy(hf_hub_download(DEFAULT_ENCODER, name), folder)
    return folder


@pytest.fixture(scope="module")
def tiny_siglip(tmp_path_factory):
    return save_tiny_siglip(tmp_path_factory.mktemp("tiny-siglip"))


def each_scene(sample, convert):
    with open_video(sample) as (container, stream):
        converter = FrameConverter(stream)
        return [convert(converter, frame) for frame in container.decode(stream) if frame.time in (2, 6, 10, 18)]


@torch.no_grad()
def reference(name, processor_class, pictures):
    folder = fetch(str(name))
    model = transformers.AutoModel.from_pretrained(folder)
    frames = model.get_image_features(**processor_class.from_pretrained(folder)(pictures, return_tensors="pt"))
    tokenise = transformers.AutoTokenizer.from_pretrained(folder)
    length = model.config.text_config.max_position_embeddings
    ids = tokenise([one.lower() for one in SENTENCES], padding="max_length", max_length=length).input_ids
    text = model.get_text_features(input_ids=torch.tensor(ids))
    return unit(frames.pooler_output.numpy()), unit(text.pooler_output.numpy())


def our_frames(encoder, sample):
    form = encoder.frame_format
    pictures = each_scene(sample, lambda converter, frame: converter.square(frame, form.side, form.crop_from))
    return np.stack(list(encoder.encode_frames(pictures)))


def whole_pictures(sample):
    return each_scene(sample, lambda converter, frame: frame.to_image())


def squares(sample, side):
    return each_scene(sample, lambda converter, frame: Image.fromarray(converter.square(frame, side, None)))


@pytest.fixture(scope="module")
def default_reference(sample):
    return reference(DEFAULT_ENCODER, transformers.SiglipImageProcessorPil, squares(sample, 224))


def test_ffmpegs_scaling_stays_near_the_image_processors(encoder, sample):
    frames, _ = reference(DEFAULT_ENCODER, transformers.SiglipImageProcessorPil, whole_pictures(sample))
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.98


@pytest.mark.parametrize("runtime", ["int8", "bf16", "fp32", pytest.param("cuda", marks=NEEDS_GPU)])
def test_the_default_encoder_agrees_with_transformers(runtime, default_reference, sample):
    encoder, (frames, text) = load_encoder(DEFAULT_ENCODER, runtime), default_reference
    assert len(frames) == 4
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.99
    assert np.vecdot(encoder.encode_text(SENTENCES), text).min() > 0.995


def test_int8_for_processors_without_vnni_agrees_too(default_reference, sample, monkeypatch):
    monkeypatch.setattr("whenabouts.encoders.openvino_runtime.quantises_activations", lambda: False)
    encoder = Encoder(DEFAULT_ENCODER, converted(DEFAULT_ENCODER), "int8")
    assert np.vecdot(our_frames(encoder, sample), default_reference[0]).min() > 0.99
    assert np.vecdot(encoder.encode_text(SENTENCES), default_reference[1]).min() > 0.995


@pytest.mark.parametrize("runtime", ["int8", "fp32"])
def test_clip_from_a_folder_agrees_with_transformers(runtime, tiny_clip, sample, scratch_cache):
    encoder = load_encoder(tiny_clip, runtime)
    frames, text = reference(tiny_clip, transformers.CLIPImageProcessorPil, whole_pictures(sample))
    assert encoder.frame_format.crop_from == 64
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.998
    assert np.vecdot(encoder.encode_text(SENTENCES), text).min() > 0.998


@pytest.mark.parametrize(
    ("model", "processor_class", "runtime"),
    [
        ("tiny_naflex", transformers.Siglip2ImageProcessorPil, "int8"),
        ("tiny_naflex", transformers.Siglip2ImageProcessorPil, "fp32"),
        ("tiny_siglip", transformers.SiglipImageProcessorPil, "int8"),
    ],
)
def test_other_siglips_agree_with_transformers(model, processor_class, runtime, sample, scratch_cache, request):
    folder = request.getfixturevalue(model)
    encoder = load_encoder(folder, runtime)
    frames, text = reference(folder, processor_class, squares(sample, 64))
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.998
    assert np.vecdot(encoder.encode_text(SENTENCES), text).min() > 0.998


def test_tracks_of_two_encoders_are_never_mixed(video, sample, run, tiny_siglip, scratch_cache):
    run("index", video, "--encoder", tiny_siglip)
    assert f"nothing is indexed with {DEFAULT_ENCODER}" in run("find", "a red screen").err
    run("index", sample)
    assert "1 indexed video(s) left out" in run("find", "a red screen").err
    result = run("find", "a red screen", video)
    assert (result.status, result.err) == (0, "Indexing b.mp4\n")


def test_a_model_that_cannot_be_downloaded(video, tmp_path):
    with socket.socket() as refusing:  # bound and not listening
        refusing.bind(("127.0.0.1", 0))
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "WHENABOUTS_CACHE": str(tmp_path / "cache"),
            "NO_PROXY": "127.0.0.1",
        }
        command = [sys.executable, "-m", "whenabouts", "find", "a cat", video]
        result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 2
    assert f"cannot download the model {DEFAULT_ENCODER}" in result.stderr
    assert "Traceback" not in result.stderr


def test_pickled_weights_are_never_loaded(tmp_path, run):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "clip"}))
    (tmp_path / "pytorch_model.bin").write_bytes(b"anything")
    assert "pickled weights are never loaded" in run("download", "--encoder", tmp_path).err


def test_a_model_of_another_kind_is_refused(tmp_path, run, scratch_cache):
    transformers.BertModel(transformers.BertConfig(**SMALL)).save_pretrained(tmp_path)
    assert "it is a bert model, and the encoder must be CLIP or SigLIP" in run("download", "--encoder", tmp_path).err


def test_no_room_to_convert(tiny_clip, tmp_path, run, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(0))
    assert "no space left" in run("download", "--encoder", tiny_clip).err
