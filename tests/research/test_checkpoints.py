"""The laptop recipe on real video, and its checkpoint in each command."""

import json
import shutil
import subprocess
import sys

import pytest

import whenabouts
from whenabouts import Task
from whenabouts.research.models.edvtg.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def trained(encoder, sample, tmp_path_factory):
    """The checkpoint's folder, and what `train` printed."""
    folder = tmp_path_factory.mktemp("laptop")
    rows = [json.loads(line) for line in sample.with_name("labels.jsonl").read_text().splitlines()]
    rows = [row | {"video": str(sample), "enriched": row["query"] + " up close"} for row in rows]
    (folder / "my.jsonl").write_text("\n".join(map(json.dumps, rows)))
    quick = ["model.layers=2", "model.video.side=128", "model.video.cache=false", "training.steps=2"]
    quick += ["model.score=own"]  # or step 0 would leave the answers to the default grounder
    command = ["train", "laptop", "labels=my.jsonl", *quick, "--out", "my-model", "--index", "index"]
    done = subprocess.run([sys.executable, "-m", "whenabouts", *command], cwd=folder, stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0
    return folder / "my-model", done.stdout


@pytest.fixture
def model(trained, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_INDEX", str(trained[0].with_name("index")))
    return trained[0]


def test_training_ends_with_held_out_accuracy_beside_the_default_grounders(trained):
    titles = [line.split("  ")[0] for line in trained[1].splitlines()]
    assert {"my-model", "default grounder", "my-model less default grounder", "blind: whole video"} <= set(titles)


def test_find_align_and_eval_take_a_checkpoint_and_show_the_enriched_query(model, run, sample, tmp_path, monkeypatch):
    def enrich(self, query, logits):  # two steps of training teach no enrichment
        self._buffer.rewind(len(self._buffer) - len(query))
        self._buffer.write(text := self._vocabulary.query("an espresso on a saucer"))
        return text

    monkeypatch.setattr("whenabouts.research.models.edvtg.generation.ConstrainedGeneration._enriched", enrich)
    (found,) = run("find", "a cup of coffee", sample, "--model", model, "--json").rows
    assert (found["start"], found["end"]) == pytest.approx((4, 8), abs=0.5)
    assert found["enriched"] == "an espresso on a saucer"
    assert "an espresso on a saucer" in run("find", "a cup of coffee", sample, "--model", model).out
    assert "an espresso on a saucer" in run("align", sample.with_name("steps.txt"), sample, "--model", model).out

    (report,) = run("eval", sample.with_name("labels.jsonl"), "--model", model, "--save", tmp_path / "p", "--json").rows
    assert report["metrics"]["mIoU"] > 80
    assert "an espresso on a saucer" in (tmp_path / "p").read_text()


def test_what_is_not_there_is_not_found_by_a_model_that_would_find_anything(model, sample):
    assert whenabouts.find("a giraffe", sample, model=model) == []


def test_the_model_is_asked_a_question_s_event(model, sample, monkeypatch):
    requests, real = [], Vocabulary.prompt
    monkeypatch.setattr(
        Vocabulary, "prompt", lambda self, asked, *rest: requests.append(asked) or real(self, asked, *rest)
    )
    whenabouts.find("when is there a cup?", sample, model=model)
    assert {(one.queries, one.task) for one in requests} == {(("a cup",), Task.QUERY)}


def test_a_checkpoint_loads_from_the_hub(model, sample, monkeypatch):
    import huggingface_hub

    def download(name, real=huggingface_hub.snapshot_download, **options):
        return model if name == "someone/grounder" else real(name, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert whenabouts.find("a rocket", sample, model="someone/grounder") == whenabouts.find(
        "a rocket", sample, model=model
    )


def test_an_offline_video_is_reported_and_the_rest_are_searched(model, run, sample, video, tmp_path):
    index = ["--index", shutil.copytree(model.with_name("index"), tmp_path / "index")]
    (tmp_path / "drive").mkdir()
    run("index", shutil.move(video, tmp_path / "drive"), *index)
    shutil.rmtree(tmp_path / "drive")
    result = run("find", "a rocket", "--model", model, "--json", *index)
    assert {row["video"] for row in result.rows} == {str(sample)}
    assert "b.mp4" in result.err


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(change(config)))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "config.json").unlink(), "it has no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "Invalid JSON"),
        (lambda folder: edit_config(folder, lambda _: {"model_type": "llama"}), "not a checkpoint made by"),
        (lambda folder: edit_config(folder, lambda c: c | {"whenabouts_checkpoint": 2}), "upgrade Whenabouts"),
        (lambda folder: edit_config(folder, lambda c: c | {"encoder": c["encoder"] | {"id": "x"}}), "was trained on"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"\0" * 99), "cannot read"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "never loaded"),
        (shutil.rmtree, "unknown model"),
    ],
)
def test_a_bad_checkpoint_is_refused(damage, cause, model, run, sample, tmp_path):
    damage(shutil.copytree(model, tmp_path / "copy"))
    result = run("find", "a cat", sample, "--model", tmp_path / "copy")
    assert (result.status, cause in result.err) == (2, True)
