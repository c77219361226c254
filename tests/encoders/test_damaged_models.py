"""A damaged model is noticed before it is used, and made again."""

import hashlib
import shutil

import numpy as np
import pytest
from modelling import save_tiny_siglip

from whenabouts import ModelError
from whenabouts.encoders import checksums, converted_models, originals
from whenabouts.encoders.converted_models import converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.openvino_runtime import OpenVinoFrames
from whenabouts.encoders.runtimes import Runtime

PICTURES = list(np.random.default_rng(0).integers(0, 256, (2, 64, 64, 3), dtype=np.uint8))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A model, its conversion before and after use, and its vectors."""
    name, fresh = str(save_tiny_siglip(tmp_path_factory.mktemp("model"))), tmp_path_factory.mktemp("fresh")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_CACHE", str(tmp_path_factory.mktemp("cache")))
        used = converted(name, runtime=Runtime.INT8)
        shutil.copytree(used, fresh, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.crc32"))
        return name, fresh, used, vectors(Encoder(name, used, "int8"))


class Model:
    """A copy to damage. Converting is slow, so here it copies the files of the one real conversion."""

    def __init__(self, original, folder, monkeypatch):
        self.name, self._fresh, used, self.expected = original
        self.folder, self.conversions = shutil.copytree(used, folder / used.parent.name / used.name), 0
        monkeypatch.setenv("WHENABOUTS_CACHE", str(folder))
        monkeypatch.setenv("WHENABOUTS_DETECTOR", "none")  # only the encoder's conversions are counted
        monkeypatch.setattr(converted_models, "_run_conversion", self._convert)

    def _convert(self, name, arguments):
        self.conversions += 1
        shutil.copytree(self._fresh, arguments[1], dirs_exist_ok=True)

    def load(self):
        return Encoder(self.name, converted(self.name), "int8")

    def damage(self, pattern, how):
        assert [how(file) for file in self.folder.glob(pattern)]


@pytest.fixture
def model(original, tmp_path, monkeypatch):
    return Model(original, tmp_path, monkeypatch)


def vectors(encoder):
    return np.vstack([*encoder.encode_frames(PICTURES), encoder.encode_text(["a red car"]), encoder.background])


def zero(file):
    with file.open("r+b") as opened:
        opened.seek(file.stat().st_size // 2)
        opened.write(bytes(file.stat().st_size // 4))


def truncate(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def delete(file):
    file.unlink()


@pytest.mark.parametrize("how", [zero, truncate, delete])
@pytest.mark.parametrize(
    ("pattern", "conversions"),
    [("*.blob", 0), ("background-*.npy", 0), ("manifest.json", 1), ("origin.json", 1), ("tokenizer.json", 1)],
)
def test_a_damaged_file_is_made_again(pattern, conversions, how, model):
    model.damage(pattern, how)
    assert vectors(model.load()) == pytest.approx(model.expected, abs=1e-5)
    assert model.conversions == conversions


@pytest.mark.parametrize("pattern", ["frames-*.bin", "frames-*.xml", "text.bin"])
def test_damaged_weights_are_never_run(pattern, model):
    model.damage(pattern, zero)
    assert vectors(model.load()) == pytest.approx(model.expected, abs=1e-5)
    assert model.conversions == 1


def test_download_reads_every_file(model, run):
    model.damage("tokenizer.json", zero)
    result = run("download", "--encoder", model.name)
    assert (result.status, model.conversions) == (0, 1) and "tokenizer.json is damaged" in result.err
    assert all(map(checksums.is_intact, checksums.checked_files(model.folder)))


def test_a_running_program_notices_damage(model):
    encoder = model.load()
    vectors(encoder)
    model.damage("*.bin", zero)
    assert np.stack(list(encoder.encode_frames(PICTURES))) == pytest.approx(model.expected[:2], abs=1e-5)

    def damaging():
        yield PICTURES[0]
        model.damage("frames-*.bin", lambda file: file.touch())

    with pytest.raises(ModelError, match="changed while it was in use"):
        list(OpenVinoFrames(model.folder, Runtime.INT8).encode(damaging()))


def test_a_search_reads_no_large_file_to_check_it_but_indexing_does(model, monkeypatch):
    vectors(model.load())  # a copy has new times
    read, real = [], checksums._crc32
    monkeypatch.setattr(checksums, "_ALWAYS_READ_BYTES", 0)
    monkeypatch.setattr(checksums, "_crc32", lambda file: read.append(file.suffix) or real(file))
    encoder = model.load()
    encoder.encode_text(["a red car"])
    assert ".bin" not in read
    list(encoder.encode_frames(PICTURES))
    assert read.count(".bin") == 1


def test_a_conversion_that_lost_its_checksums_is_made_again_once(model):
    model.damage("*.crc32", delete)
    model.damage("*.blob", zero)
    for _ in range(2):
        assert vectors(model.load()) == pytest.approx(model.expected, abs=1e-5)
    assert model.conversions == 1


def test_a_damaged_download_is_fetched_again(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    originals._download.cache_clear()
    name = "sentence-transformers/all-MiniLM-L6-v2"
    weights = originals.fetch(name) / "model.safetensors"
    originals._download.cache_clear()
    assert weights.is_relative_to(tmp_path)
    whole = hashlib.sha256(weights.read_bytes()).digest()
    zero(weights)
    assert originals.fetch_intact(name) == weights.parent
    assert hashlib.sha256(weights.read_bytes()).digest() == whole
