"""Each kind of model and each runtime must give the vectors that transformers itself gives."""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download
from modelling import NEEDS_GPU, SMALL, save_tiny_siglip, shaken
from PIL import Image
from safetensors.torch import load_file, save_file

from whenabouts.core.types import unit
from whenabouts.encoders import DEFAULT_ENCODER, processor
from whenabouts.encoders.cache import cache_folder
from whenabouts.encoders.checksums import save_checksum
from whenabouts.encoders.conversion.encoder import convert_frames, frame_graph, text_graph
from whenabouts.encoders.conversion.layers import FloatLayers
from whenabouts.encoders.conversion.rotated_int8 import RotatedInt8Layers
from whenabouts.encoders.conversion.tokenisers import save_text_tokeniser
from whenabouts.encoders.converted_models import converted
from whenabouts.encoders.manifest import FrameWeights
from whenabouts.encoders.originals import fetch
from whenabouts.encoders.pytorch.frame_tower import FrameTower
from whenabouts.encoders.sentence_model import DEFAULT_SENTENCE_MODEL, load_sentence_model
from whenabouts.encoders.tokens import Tokenizer
from whenabouts.loading import load_encoder
from whenabouts.media.container import open_video
from whenabouts.media.decode.frame_conversion import FrameConverter

XCLIP = "microsoft/xclip-base-patch32"
PROCESSORS = {
    "tiny_clip": transformers.CLIPImageProcessorPil,
    "tiny_naflex": transformers.Siglip2ImageProcessorPil,
    "tiny_siglip": transformers.SiglipImageProcessorPil,
}
SENTENCES = ["a cat", "A cup of Coffee, on a table.", "eine größere Rakete", "She's 42, isn't she? (Yes!) 红色"]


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
    shaken(transformers.CLIPModel(config)).save_pretrained(folder)
    transformers.CLIPImageProcessorPil(size={"shortest_edge": 64}, crop_size=64).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(XCLIP).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny_naflex(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny-naflex")
    torch.manual_seed(0)
    config = transformers.Siglip2Config(
        text_config={**SMALL, "vocab_size": 256_000}, vision_config={**SMALL, "num_patches": 16}
    )
    shaken(transformers.Siglip2Model(config)).save_pretrained(folder)
    transformers.Siglip2ImageProcessorPil(max_num_patches=16).save_pretrained(folder)
    for name in ("tokenizer.json", "tokenizer.model", "tokenizer_config.json"):
        shutil.copy(hf_hub_download(DEFAULT_ENCODER, name), folder)
    return folder


@pytest.fixture(scope="module")
def tiny_siglip(tmp_path_factory):
    return save_tiny_siglip(tmp_path_factory.mktemp("tiny-siglip"))


@cache
def scene_frames(sample):
    with open_video(sample) as (container, stream):
        return FrameConverter(stream), [frame for frame in container.decode(stream) if frame.time in (2, 6, 10, 18)]


def each_scene(sample, convert):
    converter, frames = scene_frames(sample)
    return [convert(converter, frame) for frame in frames]


def their_model(name):
    return transformers.AutoModel.from_pretrained(fetch(str(name)), dtype=torch.float32)


@torch.no_grad()
def their_frames(name, processor_class, pictures):
    inputs = processor_class.from_pretrained(fetch(str(name)))(pictures, return_tensors="pt")
    return unit(their_model(name).get_image_features(**inputs).pooler_output.numpy())


@cache
@torch.no_grad()
def their_text(name):
    """Once for each model, since a large tokeniser takes seconds to load."""
    model, tokenise = their_model(name), transformers.AutoTokenizer.from_pretrained(fetch(str(name)))
    length = model.config.text_config.max_position_embeddings
    ids = tokenise([one.lower() for one in SENTENCES], padding="max_length", max_length=length).input_ids
    return unit(model.get_text_features(input_ids=torch.tensor(ids)).pooler_output.numpy())


def reference(name, processor_class, pictures):
    return their_frames(name, processor_class, pictures), their_text(name)


def our_frames(encoder, sample):
    form = encoder.frame_format
    pictures = each_scene(sample, lambda converter, frame: converter.square(frame, form.side, form.crop_from))
    return np.stack(list(encoder.encode_frames(pictures)))


def whole_pictures(sample):
    return each_scene(sample, lambda converter, frame: frame.to_image())


def squares(sample, side):
    return each_scene(sample, lambda converter, frame: Image.fromarray(converter.square(frame, side, None)))


def run_graph(graph, inputs):
    model = processor.core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return unit(np.vstack([model(np.asarray(one)[None])[0] for one in inputs]))


@cache
def token_ids(folder, limit, is_padded):
    with tempfile.TemporaryDirectory() as scratch:
        tokeniser = Tokenizer(Path(scratch), save_text_tokeniser(folder, Path(scratch), limit, is_padded))
        return list(map(tokeniser.ids, SENTENCES))


def towers(folder, layers, pictures):
    config = transformers.AutoConfig.from_pretrained(folder)
    ids = token_ids(folder, config.text_config.max_position_embeddings, config.model_type != "clip")
    return run_graph(frame_graph(folder, layers()), pictures), run_graph(text_graph(folder, layers()), ids)


@pytest.fixture(scope="module")
def default_reference(sample):
    return reference(DEFAULT_ENCODER, transformers.SiglipImageProcessorPil, squares(sample, 224))


def test_ffmpegs_scaling_stays_near_the_image_processors(encoder, sample):
    frames = their_frames(DEFAULT_ENCODER, transformers.SiglipImageProcessorPil, whole_pictures(sample))
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.98


@pytest.mark.parametrize("runtime", ["int8", "bf16", "fp32", pytest.param("cuda", marks=NEEDS_GPU)])
def test_the_default_encoder_agrees_with_transformers(runtime, default_reference, sample):
    encoder, (frames, text) = load_encoder(DEFAULT_ENCODER, runtime), default_reference
    assert len(frames) == 4
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.99
    assert np.vecdot(encoder.encode_text(SENTENCES), text).min() > 0.995


def test_the_default_encoder_keeps_the_id_that_names_stored_tracks(encoder):
    assert encoder.id == "c48a22b5c94d5834"


def test_the_default_encoders_graphs_compute_what_transformers_does(default_reference, sample):
    ours = towers(fetch(DEFAULT_ENCODER), FloatLayers, squares(sample, 224))
    assert np.vstack(ours) == pytest.approx(np.vstack(default_reference), abs=2e-5)


def test_int8_for_processors_without_vnni_agrees_too(default_reference, sample):
    frames, text = towers(fetch(DEFAULT_ENCODER), RotatedInt8Layers, squares(sample, 224))
    assert np.vecdot(frames, default_reference[0]).min() > 0.99
    assert np.vecdot(text, default_reference[1]).min() > 0.995


@pytest.mark.parametrize("model", PROCESSORS)
def test_each_familys_graphs_compute_what_transformers_does(model, sample, request):
    folder, pictures = request.getfixturevalue(model), squares(sample, 64)
    ours = towers(folder, FloatLayers, pictures)
    assert np.vstack(ours) == pytest.approx(np.vstack(reference(folder, PROCESSORS[model], pictures)), abs=2e-5)


@pytest.mark.parametrize("model", PROCESSORS)
def test_the_weights_for_a_gpu_give_the_same_vectors(model, sample, tmp_path, request):
    folder, pictures = request.getfixturevalue(model), squares(sample, 64)
    convert_frames(folder, tmp_path, [FrameWeights.TORCH])
    for file in list(tmp_path.iterdir()):
        save_checksum(file)
    with torch.no_grad():
        ours = unit(FrameTower(tmp_path).float()(torch.from_numpy(np.stack(pictures))).numpy())
    assert np.vecdot(ours, their_frames(folder, PROCESSORS[model], pictures)).min() > 0.9999


def test_weights_in_bf16_and_in_several_files(tiny_clip, sample, tmp_path):
    folder, pictures = shutil.copytree(tiny_clip, tmp_path / "model"), squares(sample, 64)
    (folder / "model.safetensors").unlink()
    transformers.CLIPModel.from_pretrained(tiny_clip, dtype=torch.bfloat16).save_pretrained(
        folder, max_shard_size="1MB"
    )
    assert len(list(folder.glob("*.safetensors"))) > 1
    theirs = reference(folder, transformers.CLIPImageProcessorPil, pictures)
    assert np.vstack(towers(folder, FloatLayers, pictures)) == pytest.approx(np.vstack(theirs), abs=2e-5)


@torch.no_grad()
@pytest.mark.parametrize("name", [DEFAULT_SENTENCE_MODEL, XCLIP])
def test_models_for_text_alone_agree_with_transformers(name):
    folder = fetch(name)
    model, ids = transformers.AutoModel.from_pretrained(folder), token_ids(folder, 77, False)
    assert ids == transformers.AutoTokenizer.from_pretrained(folder)([one.lower() for one in SENTENCES]).input_ids
    if name == XCLIP:
        ours, theirs = load_encoder(name), [model.get_text_features(torch.tensor([one])).pooler_output for one in ids]
    else:
        ours, theirs = load_sentence_model(name), [model(torch.tensor([one]))[0].mean(dim=1) for one in ids]
    theirs = unit(torch.cat(theirs).numpy())
    assert run_graph(text_graph(folder, FloatLayers()), ids) == pytest.approx(theirs, abs=2e-5)
    assert np.vecdot(ours.encode_text(SENTENCES), theirs).min() > 0.995


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (XCLIP, ["vocab.json", "merges.txt"]),
        (DEFAULT_SENTENCE_MODEL, ["vocab.txt"]),
        (DEFAULT_ENCODER, ["tokenizer.model"]),
    ],
)
def test_a_tokeniser_that_comes_as_its_vocabulary_alone(name, files, tmp_path):
    for file in ("config.json", "tokenizer_config.json", *files):
        hf_hub_download(name, file, local_dir=tmp_path / "model")
    theirs = transformers.AutoTokenizer.from_pretrained(name)([one.lower() for one in SENTENCES]).input_ids
    assert token_ids(tmp_path / "model", 64, False) == theirs


@pytest.mark.parametrize("runtime", ["int8", "fp32"])
def test_clip_from_a_folder_agrees_with_transformers(runtime, tiny_clip, sample, scratch_cache):
    encoder = load_encoder(tiny_clip, runtime)
    frames, text = reference(tiny_clip, transformers.CLIPImageProcessorPil, whole_pictures(sample))
    assert encoder.frame_format.crop_from == 64
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.998
    assert np.vecdot(encoder.encode_text(SENTENCES), text).min() > 0.998


@pytest.mark.parametrize("model", ["tiny_naflex", "tiny_siglip"])
def test_other_siglips_agree_with_transformers(model, sample, scratch_cache, request):
    folder = request.getfixturevalue(model)
    encoder = load_encoder(folder, "int8")
    frames, text = reference(folder, PROCESSORS[model], squares(sample, 64))
    assert np.vecdot(our_frames(encoder, sample), frames).min() > 0.998
    assert np.vecdot(encoder.encode_text(SENTENCES), text).min() > 0.998


def test_tracks_of_two_encoders_are_never_mixed(video, sample, run, tiny_siglip, scratch_cache):
    run("index", video, "--encoder", tiny_siglip)
    assert f"nothing is indexed with {DEFAULT_ENCODER}" in run("find", "a red screen").err
    run("index", sample)
    assert "1 indexed video(s) left out" in run("find", "a red screen").err
    result = run("find", "a red screen", video)
    assert (result.status, result.err) == (0, "Indexing b.mp4\n")


def test_pickled_weights_are_never_loaded(tmp_path, run):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "clip"}))
    (tmp_path / "pytorch_model.bin").write_bytes(b"anything")
    assert "pickled weights are never loaded" in run("download", "--encoder", tmp_path).err


def test_a_model_of_another_kind_is_refused(tmp_path, run, scratch_cache):
    transformers.BertModel(transformers.BertConfig(**SMALL)).save_pretrained(tmp_path)
    assert "it is a bert model, and the encoder must be CLIP or SigLIP" in run("download", "--encoder", tmp_path).err


def test_incomplete_weights_are_refused(tiny_clip, tmp_path, run, scratch_cache):
    weights = shutil.copytree(tiny_clip, tmp_path / "model") / "model.safetensors"
    save_file({key: one for key, one in load_file(weights).items() if "post_layernorm" not in key}, weights)
    assert "vision_model.post_layernorm.weight is missing" in run("download", "--encoder", weights.parent).err
