"""What encodes the frames, and what happens when a GPU will not do. The cards are stand-ins."""

import logging
import threading
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from filming import RED, plain

from whenabouts.core.errors import InputError, ModelError
from whenabouts.encoders import processor, runtimes
from whenabouts.encoders.conversion import encoder as conversion
from whenabouts.encoders.converted_models import converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.manifest import Manifest
from whenabouts.encoders.originals import fetch
from whenabouts.indexing.library import Library
from whenabouts.research.models import compute
from whenabouts.research.models.compute import Compute, with_cpu_fallback
from whenabouts.sources.speech import whisper_runtime
from whenabouts.store.store import Store

PICTURE = plain(RED, (224, 224))


@pytest.fixture
def fresh(encoder, caplog, tmp_path, monkeypatch):
    """Makes an encoder that has not chosen yet."""
    caplog.set_level(logging.INFO, "whenabouts")
    compute._has_kernels.cache_clear()
    folder = converted(encoder.name)
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))  # where nothing has been told yet
    yield lambda runtime: Encoder(encoder.name, folder, runtime)
    compute._has_kernels.cache_clear()


@pytest.fixture
def card(monkeypatch):
    """A Pascal card, and a PyTorch that was built for later ones."""
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (6, 1))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "GTX 1060")
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])


@pytest.fixture
def manifest(encoder):
    return Manifest.load(converted(encoder.name))


@pytest.mark.parametrize(
    ("machine", "bf16_seconds", "expected"),
    [
        ("x86_64", None, "int8"),
        ("AMD64", 0.7, "bf16"),
        ("x86_64", 1.3, "int8"),
        ("x86_64", 0.97, "int8"),
        ("aarch64", None, "fp32"),
    ],
)
def test_the_quicker_runtime_is_measured(machine, bf16_seconds, expected, tmp_path, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr(processor, "has_bf16", lambda: bool(bf16_seconds))
    monkeypatch.setattr(conversion, "seconds_a_frame", lambda source, one: {"int8": 1, "bf16": bf16_seconds}[one])
    assert conversion.quickest_runtime(tmp_path) == expected


def test_the_measurement_runs_the_model(encoder):
    assert 0 < conversion.seconds_a_frame(fetch(encoder.name), runtimes.Runtime.INT8) < np.inf


def test_a_cache_from_another_processor_is_used_as_it_is(manifest, fresh, caplog, monkeypatch):
    monkeypatch.setattr(processor, "has_bf16", lambda: False)
    assert runtimes.cpu_runtime(replace(manifest, processor="x86 VNNI bf16", runtime="bf16")) == "fp32"
    assert '"whenabouts download" converts it again' in caplog.text


def test_a_card_that_is_too_old(fresh, card, caplog, encoder):
    (vector,) = fresh("cuda").encode_frames([PICTURE])
    assert vector @ next(encoder.encode_frames([PICTURE])) > 0.99
    assert "frames are encoded on the CPU, because the GTX 1060 is too old for PyTorch" in caplog.text
    assert compute.choose_compute().device.type == "cpu"


def test_a_card_with_no_room_for_the_encoder(fresh, card, caplog, encoder, monkeypatch):
    def empty(*shape, device=None, real=torch.empty, **settings):
        if device == "cuda":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.\nMore advice")
        return real(*shape, device=device, **settings)

    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 6))
    monkeypatch.setattr(torch, "empty", empty)
    (vector,) = fresh("cuda").encode_frames([PICTURE])
    assert vector @ next(encoder.encode_frames([PICTURE])) > 0.99
    assert "frames are encoded on the CPU, because the GPU is out of memory" in caplog.messages


def test_a_card_with_no_room_for_another_model(fresh, caplog):
    def load(where):
        if where.device.type == "cuda":
            raise RuntimeError("CUDA error: out of memory\nCUDA kernel errors might be reported later")
        return where.device.type

    assert with_cpu_fallback(load, Compute(torch.device("cuda"), "fp16"), "whisper") == "cpu"
    assert caplog.messages == ["whisper runs on the CPU, because the GPU is out of memory"]


@pytest.mark.parametrize(("built_for", "advice"), [(None, "Install its CUDA build"), ("13.0", "too old for CUDA 13.0")])
def test_an_unused_card_is_pointed_out(fresh, card, caplog, monkeypatch, built_for, advice):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", built_for)
    assert runtimes.gpu_runtime() is runtimes.gpu_runtime() is None
    assert caplog.text.count(advice) == 1


@pytest.mark.parametrize(("system", "machine"), [("linux", "x86_64"), ("darwin", "arm64")])
def test_a_gpu_with_no_extra_is_pointed_out_once(fresh, card, caplog, monkeypatch, system, machine):
    monkeypatch.setattr(runtimes, "has_extra", lambda extra: False)
    monkeypatch.setattr("sys.platform", system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    assert runtimes.gpu_runtime() is runtimes.gpu_runtime() is None
    assert caplog.text.count("whenabouts[gpu]") == 1


def test_whisper_falls_back_from_a_card_that_fails(caplog, monkeypatch):
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(whisper_runtime, "_load_cublas", lambda: True)
    monkeypatch.setattr(whisper_runtime, "WhisperModel", Mock(side_effect=RuntimeError("out of memory")))
    assert whisper_runtime.open_whisper("openai/whisper-tiny").model.device == "cpu"
    assert "runs on the CPU, because the GPU failed: out of memory" in caplog.text


def test_an_intel_gpu_is_offered_once(manifest, fresh, caplog, monkeypatch):
    monkeypatch.setattr(processor, "intel_gpu", lambda: ("GPU", "Intel Iris Xe"))
    for _ in range(2):
        runtimes.cpu_runtime(manifest)
    assert caplog.text.count("try --runtime intel-gpu") == 1


def test_the_model_for_an_intel_gpu_gives_the_same_vectors(fresh, monkeypatch):
    monkeypatch.setattr(processor, "intel_gpu", lambda: None)
    with pytest.raises(ModelError, match="finds no Intel GPU"):
        fresh("intel-gpu").load_frames()
    monkeypatch.setattr(processor, "intel_gpu", lambda: ("CPU", "a processor in its place"))
    (vector,) = fresh("intel-gpu").encode_frames([PICTURE])
    assert vector @ next(fresh("fp32").encode_frames([PICTURE])) > 0.99


def test_the_model_is_loaded_in_the_thread_that_chose_the_card(video, fresh, monkeypatch):

    threads, real = [], Encoder._load_frames
    monkeypatch.setattr(Encoder, "_load_frames", lambda self: threads.append(threading.current_thread()) or real(self))
    Library(Store(), fresh("int8")).video(video)
    assert threads == [threading.current_thread()]


def test_the_cpu_can_be_asked_for(fresh, card, caplog, monkeypatch):
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.setenv("WHENABOUTS_DEVICE", "CPU")
    assert runtimes.gpu_runtime() is None and compute.choose_compute().device.type == "cpu" and not caplog.text
    monkeypatch.setenv("WHENABOUTS_DEVICE", "tpu")
    with pytest.raises(InputError, match="choose from auto, cpu"):
        compute.choose_compute()
