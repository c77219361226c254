"""`eval` on videos and on precomputed features."""

import json

import numpy as np
import pytest

DEFAULT = "google/siglip2-base-patch16-224"
CAT, CAR = "a cat sleeps on a sofa", "a car drives down a road"


def write_lines(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def vectors(encoder):
    """40 s of a car, with a cat from 10 to 20 s. Sentence vectors stand in for frames."""
    return encoder.encode_text([CAT if 10 <= second < 20 else CAR for second in range(40)])


@pytest.fixture
def labels(tmp_path):
    return write_lines(tmp_path / "labels.jsonl", {"id": "cat", "video": "v.mp4", "query": CAT, "spans": [[10, 20]]})


def test_the_sample_is_scored_beside_blind_baselines(sample, run, tmp_path):
    labels = sample.with_name("labels.jsonl")
    (report,) = run("eval", labels, "--json", "--save", tmp_path / "p.jsonl").rows
    blind = report["baselines"]["whole video"]["metrics"]
    assert report["metrics"]["mIoU"] > 95 and report["metrics"]["AUROC"] == 1
    assert blind["mIoU"] < 30 and blind["AUROC"] == 0.5

    saved = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    assert [row["id"] for row in saved] == [json.loads(line)["id"] for line in labels.read_text().splitlines()]
    assert all(list(row)[:4] == ["id", "video", "query", "spans"] and len(row["spans"][0]) == 3 for row in saved)

    table = run("eval", labels).out
    assert all(word in table for word in ("R1@0.3", "R1@0.5", "R1@0.7", "mIoU", "AUROC", "blind: whole video"))


@pytest.mark.parametrize(
    "save",
    [
        lambda folder, vectors: np.save(folder / "v.npy", vectors),
        lambda folder, vectors: np.save(folder / "v.mp4.npy", 7 * vectors.astype(np.float16)),
        lambda folder, vectors: np.savez(folder / "v.npz", vectors),
        lambda folder, vectors: np.savez(
            folder / "v.npz", image_embeddings=vectors[::2], frame_timestamps=np.arange(1, 40, 2)
        ),
    ],
)
def test_features_stand_in_for_videos(save, vectors, labels, run, tmp_path):
    save(tmp_path, vectors)
    (report,) = run("eval", labels, "--features", tmp_path, "--encoder", DEFAULT, "--json").rows
    assert report["metrics"]["mIoU"] == 100
    assert report["baselines"]["whole video"]["metrics"]["mIoU"] == 25


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (np.ones(768), "shape (frames, width)"),
        (np.full((5, 768), np.nan), "finite"),
        (np.ones((5, 512)), "vectors of 512 numbers"),
        (np.array([{"code": 1}]), "not a NumPy file of numbers"),
    ],
)
def test_unusable_features_are_named(content, cause, labels, run, tmp_path):
    np.save(tmp_path / "v.npy", content)
    result = run("eval", labels, "--features", tmp_path, "--encoder", DEFAULT)
    assert result.status == 2 and cause in result.err


def test_features_need_their_encoder_named(labels, run, tmp_path):
    assert "needs --encoder" in run("eval", labels, "--features", tmp_path).err


def test_save_never_overwrites_the_labels(labels, run):
    before = labels.read_text()
    assert run("eval", labels, "--save", labels).status == 2
    assert labels.read_text() == before
