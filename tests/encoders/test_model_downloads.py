"""What the first run downloads, and what it leaves on disk."""

import json
import shutil
import subprocess
import sys
from collections import namedtuple
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
import transformers
from mock_hub import COMMIT, NAME, serving
from modelling import SMALL, save_tiny_siglip, shaken

from whenabouts.core.files import short_hash
from whenabouts.encoders import download
from whenabouts.encoders.checksums import save_checksum
from whenabouts.encoders.converted_models import converted
from whenabouts.encoders.manifest import Manifest
from whenabouts.encoders.originals import identify

CHUNK = 10 * 1024 * 1024  # the hub's client writes no less at a time
LOAD = "from whenabouts import loading; print(loading.load_encoder().id)"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = save_tiny_siglip(tmp_path_factory.mktemp("model"))
    torch.manual_seed(0)
    text, vision = {**SMALL, "vocab_size": 64_000}, {**SMALL, "image_size": 64}
    shaken(transformers.SiglipModel(transformers.SiglipConfig(text_config=text, vision_config=vision))).save_pretrained(
        folder
    )
    return folder


@pytest.fixture
def hub(model):
    with serving(model) as hub:
        hub.size = (model / "model.safetensors").stat().st_size
        yield hub


@pytest.fixture
def python(hub, tmp_path):
    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        result = subprocess.run(command, env=hub.settings(tmp_path), capture_output=True, text=True)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return python


@pytest.fixture
def command(python):
    return lambda *arguments: python("-m", "whenabouts", *arguments)


def names(folder, pattern):
    return sorted(file.name for file in folder.rglob(pattern))


def move_on(hub):
    """The model's owner changes it."""
    hub.main = "2" * 40
    hub.commits[hub.main] = hub.commits[COMMIT] | {"config.json": hub.commits[COMMIT]["config.json"] + b"\n"}


def test_only_what_this_machine_runs_is_kept(hub, command, model, tmp_path, video, index_dir):
    first = command("download")
    assert f"Downloading {NAME} (20 MB)" in first.stderr and hub.sent == hub.size
    assert not names(tmp_path, "*.safetensors") and len(names(tmp_path, "*.bin")) == 2
    (row, *_) = map(json.loads, command("status", "--disk", "--json").stdout.splitlines())
    assert row["what"].startswith(NAME) and 0.2 * hub.size < row["bytes"] < 0.6 * hub.size

    hub.bytes_allowed = 0
    assert command("index", video).returncode == 0 and names(index_dir, f"*-{identify(model)}.safetensors")


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_download_that_broke_off_goes_on(is_damaged, hub, command, tmp_path):
    hub.bytes_allowed = CHUNK + 1000
    broken = command("download")
    assert broken.returncode == 2 and "Run this again, and it goes on" in broken.stderr
    assert "Unfinished downloads" in command("status").stdout
    if is_damaged:
        next(tmp_path.rglob("model.safetensors")).write_bytes(bytes(CHUNK))
    hub.bytes_allowed, hub.sent = None, 0
    again = command("download")
    assert again.returncode == 0 and "10 MB is here from an earlier try" in again.stderr
    assert hub.sent == hub.size - CHUNK + is_damaged * hub.size


def test_progress_comes_as_lines_now_and_then(capsys, monkeypatch):
    monkeypatch.setattr(download, "time", Mock(monotonic=count().__next__))
    progress = download._Progress(0, 1_000_000_000)
    for _ in range(100):
        progress.update(10_000_000)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == 9 and lines[0].startswith("Downloaded 110 MB of 1.0 GB, about ")


def test_an_upgrade_uses_the_hubs_cache_and_the_same_commit_and_removes_old_conversions(
    hub, python, command, model, tmp_path
):
    source = python("-c", f"from whenabouts.encoders.originals import fetch; print(fetch({NAME!r}))").stdout.strip()
    old, other = (tmp_path / "cache/models-v1" / one for one in (f"maker-tiny-{short_hash(NAME)[:16]}", "another"))
    for folder in (old, other):
        folder.mkdir(parents=True)
        (folder / "manifest.json").write_text(json.dumps({"source": source}))
        (folder / "frames-fp16.bin").write_bytes(b"weights")
    move_on(hub)
    (tmp_path / "hub/hub/models--maker--tiny/refs/main").write_text(hub.main)  # another program has seen that
    hub.sent = 0
    assert python("-c", LOAD).stdout.strip() == identify(model) == identify(Path(source)) and not hub.sent
    assert not old.exists() and names(other, "*") == ["manifest.json"]
    assert f"The original of {NAME}, which searching does not need" in command("status").stdout


def test_another_runtime_and_a_repair_keep_to_the_commit(hub, python, command, model, tmp_path):
    assert command("download").returncode == 0
    move_on(hub)
    missing = "int8" if names(tmp_path, "frames-float.bin") else "fp32"
    assert "for another runtime" in command("download", "--runtime", missing).stderr
    next(tmp_path.rglob("text.bin")).write_bytes(b"damage")
    assert "text.bin is damaged" in command("download").stderr
    assert python("-c", LOAD).stdout.strip() == identify(model)
    assert names(tmp_path, "*.bin") == ["frames-float.bin", "frames-int8.bin", "text.bin"]


def test_download_converts_a_cache_from_another_processor_again(model, run, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))
    own = Manifest.load(folder := converted(str(model)))
    replace(own, processor="another").save(folder)
    save_checksum(folder / "manifest.json")
    assert run("download", "--encoder", model).status == 0 and Manifest.load(folder).processor == own.processor


def test_a_folder_that_changed_leaves_no_old_conversion(model, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    before = converted(str(mine := shutil.copytree(model, tmp_path / "mine")))
    (mine / "config.json").write_text((model / "config.json").read_text() + "\n")
    assert converted(str(mine)).is_dir() and not before.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"config.json": b'{"model_type": "llama"}'}, "it is a llama model"),
        ({"config.json": None}, "it has no config.json"),
        ({"model.safetensors": None, "pytorch_model.bin": b"anything"}, "pickled weights are never loaded"),
    ],
)
def test_a_model_that_will_not_do_is_refused_before_its_weights_are_fetched(change, message, hub, command, tmp_path):
    hub.commits[COMMIT] = {name: one for name, one in (hub.commits[COMMIT] | change).items() if one}
    assert message in command("download").stderr and not hub.sent and not names(tmp_path, "config.json")


def test_a_model_that_cannot_be_downloaded(hub, command, video):
    hub.shutdown()
    hub.server_close()
    result = command("find", "a cat", video)
    assert result.returncode == 2 and f"cannot download the model {NAME}" in result.stderr


def test_no_room_to_convert(model, tmp_path, run, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(0))
    assert "no space left" in run("download", "--encoder", model).err
