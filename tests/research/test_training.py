"""The loop, in the generated world."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from modelling import ARTICLE, NEEDS_GPU, build, clip
from safetensors import safe_open
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close
from world import scenes
from world.build import AS_PUBLISHED

from whenabouts.encoders.cache import cache_folder
from whenabouts.loading import load_grounder
from whenabouts.research.models.weights import read_weights, write_weights
from whenabouts.research.training import run_folder

SHORT = ["training.steps=12", "training.batch=6", "held_out=0", "foreign_queries=0.3", "training.use_gpu=false"]
WHENABOUTS = ["-m", "whenabouts"]
FSDP = Path(__file__).parents[2] / "examples/cluster/fsdp.yaml"
USERS_CACHE = cache_folder()


@pytest.fixture
def encoder():
    """The world has its own, so these tests run on a GPU machine with no network."""


@pytest.fixture(autouse=True)
def _features_stay_out_of_the_users_cache(world, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(world / "cache"))


@pytest.fixture
def train(world, run, tmp_path):
    return lambda *overrides, out=tmp_path / "model": run("train", world / "world.yaml", *overrides, "--out", out)


def weights(folder):
    return load_file(folder / "model.safetensors")


def logged(folder, name):
    return EventAccumulator(str(folder / "logs")).Reload().Scalars(name)


def saved_step(folder):
    if not (folder / "resume.safetensors").exists():
        return 0
    with safe_open(folder / "resume.safetensors", "pt") as stored:
        return json.loads(stored.metadata()["state"])["step"]


def write_labels(world, path, change=lambda row: row, count=60):
    rows = [json.loads(line) for line in (world / "train.jsonl").read_text().splitlines()[:count]]
    path.write_text("".join(json.dumps(change(row | {"video": str(world / row["video"])})) + "\n" for row in rows))
    return path


def loopback_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def in_two_processes(world, *settings, out, program=WHENABOUTS):
    address = ["--master-addr=127.0.0.1", f"--master-port={loopback_port()}"]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address, *program]
    command = [*launch, "train", world / "world.yaml", "training.micro_batch=2", *settings, "--out", out, "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout)


def rounding_proof(world, tmp_path):
    """Settings under which runs that differ only by rounding keep nearly the same weights."""
    absent = write_labels(world, tmp_path / "absent.jsonl", lambda row: row | {"spans": []})
    absent.write_text("".join(absent.read_text().splitlines(keepends=True)[::25]))  # unscored, so the last step is kept
    # A larger epsilon, or Adam would blow rounding errors up to whole steps where a gradient is really zero.
    return [*SHORT, "training.epsilon=1e-4", f"validation.labels={absent}", "training.validations=1"]


@pytest.mark.parametrize("precision", ["fp32", *(pytest.param(one, marks=NEEDS_GPU) for one in ("bf16", "fp16"))])
def test_a_short_run_learns(precision, world, train, run, tmp_path):
    settings = ["training={steps: 200, batch: 32, micro_batch: 32, group: 4}", "held_out=0", "task=query"]
    assert train(*settings, "model.enrichment=none", f"training.precision={precision}").status == 0
    (report,) = run("eval", world / "test-query.jsonl", "--model", tmp_path / "model", "--json").rows
    assert report["metrics"]["mIoU"] > 20 + max(one["metrics"]["mIoU"] for one in report["baselines"].values())


def test_the_papers_model_as_published_learns(train, run, tmp_path):
    """With two events in a video. With the world's five, it needs the benchmark's longer run."""
    for split, count in (("train", 300), ("test", 30)):
        rows = []
        for name in (f"{split}-{number}.mp4" for number in range(count)):
            rng = random.Random(name)
            first, second, cut = *scenes.any_events(rng, 2), rng.randint(8, 24)
            events = replace(first, end=cut), replace(second, start=cut, end=scenes.SECONDS)
            scenes.film(tmp_path / name, events, scenes.any_backdrop(rng))
            rows += [{"video": name, "query": one.vague, "spans": [[one.start, one.end]]} for one in events]
        (tmp_path / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    settings = [f"labels={tmp_path / 'train.jsonl'}", "held_out=0", "training.steps=300", "training.batch=16"]
    assert train(*AS_PUBLISHED, *settings).status == 0
    (report,) = run("eval", tmp_path / "test.jsonl", "--model", tmp_path / "model", "--json").rows
    assert report["metrics"]["mIoU"] > 20 + max(one["metrics"]["mIoU"] for one in report["baselines"].values())


def test_a_checkpoint_reloads_to_the_same_answers(world, train, tmp_path, monkeypatch):
    from whenabouts.research.models.edvtg.model import EdVtg

    built, answers, finish = [], [], run_folder.RunFolder.finish
    monkeypatch.setattr(EdVtg, "objective", lambda self, *a, real=EdVtg.objective: built.append(self) or real(self, *a))
    monkeypatch.setattr("whenabouts.research.models.opening.choose_compute", lambda: built[0].compute)

    def ask_the_model_in_training(folder):
        answers.extend(built[0].grounder().ground(clip(world), ARTICLE.request))
        finish(folder)

    monkeypatch.setattr(run_folder.RunFolder, "finish", ask_the_model_in_training)
    train(*SHORT)
    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    assert load_grounder(moved, None).ground(clip(world), ARTICLE.request) == answers
    assert all("lora_" in name or "new_" in name for name in weights(moved) if name.startswith("language"))
    assert {path.name for path in moved.iterdir()} == {
        "config.json",
        "model.safetensors",
        "recipe.yaml",
        "README.md",
        "logs",
    }


def test_merged_lora_gives_the_same_answers(world):
    model = build(world, "model.merge_lora=true")
    before = model.grounder().ground(clip(world), ARTICLE.request)
    model.freeze()
    assert not any("lora_" in name for name, _ in model.network.named_parameters())
    for (one,), (other,) in zip(
        (answer.moments for answer in before),
        (answer.moments for answer in model.grounder().ground(clip(world), ARTICLE.request)),
        strict=True,
    ):
        assert (one.start, one.end, one.score) == pytest.approx((other.start, other.end, other.score), abs=2e-3)


def test_a_run_resumes_after_kill_9_to_the_same_weights(world, train, tmp_path):
    settings, killed = [*SHORT, "training.steps=30", "training.save_minutes=0"], tmp_path / "killed"
    command = [sys.executable, *WHENABOUTS, "train", world / "world.yaml", *settings, "--out", killed]
    with subprocess.Popen(command) as process:
        while saved_step(killed) < 5:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()

    assert "other settings or labels" in train(*settings, "training.seed=1", out=killed).err
    assert "Resuming after step" in train(*settings, "training.workers=2", out=killed).err
    train(*settings)
    assert_close(weights(killed), weights(tmp_path / "model"), atol=0, rtol=0)
    assert [event.step for event in logged(killed, "train/loss")][-1] == 30


def test_two_processes_reach_the_weights_and_the_scores_that_one_does(world, train, tmp_path):
    settings = rounding_proof(world, tmp_path)
    two = in_two_processes(world, *settings, out=tmp_path / "two")
    (one,) = train(*settings, "training.gradient_checkpointing=true", "--json").rows
    assert two["kept_step"] == one["kept_step"] == 12
    assert_close(weights(tmp_path / "two"), weights(tmp_path / "model"), atol=2e-4, rtol=0)

    # Each goes on from its own weights, only to be scored: with real labels, so short a run might keep step 0.
    present = write_labels(world, tmp_path / "present.jsonl", count=40)
    settings += [f"validation.labels={present}", "validation.task=query", "training.steps=0"]
    two = in_two_processes(world, *settings, f"start_from={tmp_path / 'two'}", out=tmp_path / "two-scored")
    (one,) = train(*settings, f"start_from={tmp_path / 'model'}", "--json", out=tmp_path / "scored").rows
    shared, alone = two["held_out"]["validation"], one["held_out"]["validation"]
    assert shared["queries"] == alone["queries"] == 40 and alone["metrics"]["mIoU"] > 5
    assert shared["metrics"] == pytest.approx(alone["metrics"], abs=0.1)


def test_fsdp_keeps_in_step_over_absent_queries_and_decodes_in_full_precision(world, train, tmp_path):
    settings = [*rounding_proof(world, tmp_path), "task=query", "training.micro_batch=1", "training.steps=4"]
    settings.append("training.precision=bf16")
    in_two_processes(
        world, *settings, out=tmp_path / "two", program=[Path(__file__).parents[1] / "support/fsdp_on_cpu.py"]
    )
    train(*settings)
    assert_close(weights(tmp_path / "two"), weights(tmp_path / "model"), atol=1e-3, rtol=0)


@NEEDS_GPU
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 5e-4), ("bf16", 2e-2), ("fp16", 2e-2)])
def test_a_run_moves_between_fsdp_and_one_gpu(precision, tolerance, world, train, tmp_path, monkeypatch):
    settings, moved = rounding_proof(world, tmp_path), tmp_path / "moved"
    train(*settings)
    settings += ["training.use_gpu=true", f"training.precision={precision}", "training.gradient_checkpointing=true"]
    launch = ["-m", "accelerate.commands.launch", f"--config_file={FSDP}", "--num_processes=1"]
    launch += [f"--main_process_port={loopback_port()}", *WHENABOUTS]

    def save_and_stop(folder, network, optimiser, state, real=run_folder.RunFolder.save):
        real(folder, network, optimiser, state)
        if state.step == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(run_folder.RunFolder, "save", save_and_stop)
    train(*settings, "training.save_minutes=0", out=moved)
    assert saved_step(moved) == 4
    subprocess.run([sys.executable, *launch, "train", world / "world.yaml", *settings, "--out", moved], check=True)
    assert_close(weights(moved), weights(tmp_path / "model"), atol=tolerance, rtol=0)


def test_the_best_step_is_kept_and_logged(train, tmp_path, monkeypatch):
    scores = iter([10, 30, 20])
    monkeypatch.setattr("whenabouts.research.training.validation.score", lambda *_: next(scores))
    monkeypatch.setattr("whenabouts.research.models.edvtg.generation._MOST_ADDED", 0)
    seen, keep = [], run_folder.RunFolder.keep
    monkeypatch.setattr(
        run_folder.RunFolder, "keep", lambda *given: keep(*given) or seen.append(weights(given[0].path))
    )
    result = train(*SHORT, "held_out=0.01", "training.validations=2")

    assert "Kept step 6 of 12" in result.err
    assert len(seen) == 2
    assert_close(weights(tmp_path / "model"), seen[1], atol=0, rtol=0)
    assert [(one.step, one.value) for one in logged(tmp_path / "model", "held_out/mIoU")] == [
        (0, 10),
        (6, 30),
        (12, 20),
    ]
    assert 0 < sum(one.value for one in logged(tmp_path / "model", "train/mil_chose_enrichment")) < 12


def test_a_small_gain_does_not_replace_the_untrained_model(train, monkeypatch):
    scores = iter([10, 11.9])
    monkeypatch.setattr("whenabouts.research.training.validation.score", lambda *_: next(scores))
    settings = ["held_out=0.01", "training.validations=1", "training.min_gain=2", "model.enrichment=none"]
    told = train(*SHORT, *settings, "training.steps=null", "training.max_steps=2", "training.epochs=9").err
    assert "did not clearly beat" in told and "Kept step 0 of 2" in told


def test_a_model_that_is_worse_than_the_default_grounder_says_so(world, run, sample, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(USERS_CACHE))  # or the default encoder would be converted again
    (labels := tmp_path / "l.csv").write_text(f"video,query,start,end\n{sample},a cup of coffee,4,8\n")
    settings = [f"model.language_model={world / 'language-model'}", "model.decoder.starting_span=false"]
    data = [f"labels={labels}", f"validation.labels={labels}", "training.steps=0"]
    told = run("train", "features", *settings, *data, "--out", tmp_path / "model").err
    assert "is worse than the default grounder: mIoU" in told.splitlines()[-1]


def test_training_goes_on_from_a_checkpoint(train, tmp_path):
    first, second = tmp_path / "model", tmp_path / "second"
    assert train(*SHORT, "training.steps=2", "training.precision=bf16").status == 0
    train(*SHORT, f"start_from={first}", "training.steps=0", out=second)
    assert_close(weights(second), weights(first), atol=0, rtol=0)
    assert "differ in" in train(*SHORT, f"start_from={first}", "model.lora_rank=4", out=tmp_path / "third").err
    assert "would be overwritten" in train(*SHORT, f"start_from={first}", "--restart").err
    assert "already has a config.json" in train(*SHORT).err


def test_data_sets_are_mixed_by_weight_and_share_no_held_out_video(world, train, tmp_path, monkeypatch):
    from whenabouts.research.models.edvtg.model import EdVtg

    seen, real = [], EdVtg.example
    monkeypatch.setattr(EdVtg, "example", lambda self, sample, *rest: seen.append(sample) or real(self, sample, *rest))
    few = write_labels(world, tmp_path / "few.jsonl", lambda row: row | {"task": "question"})
    more = write_labels(world, tmp_path / "more.jsonl", lambda row: row | {"task": "query"}, count=120)
    mix = [f"labels={more}", f"data.few.labels={few}", "data.few.weight=3", "training.epochs=1", "training.batch=1"]
    frozen = ["held_out=0.7", "training.validations=1", "training.batch=50", "model.enrichment=none"]
    (report,) = train(*mix, *frozen, "--json").rows

    assert set(report["held_out"]) == {"own", "few"}
    assert len({sample.video_id for sample in seen}) <= 11 - report["held_out"]["own"]["videos"]
    questions = [sample for sample in seen if sample.request.task == "question"]
    assert len(questions) >= 3 * len(set(questions)) > 0


def test_a_decoder_and_a_loss_of_ones_own(world, train, run, sample, tmp_path, monkeypatch):
    file = sample.with_name("own_parts.py")
    own = [f"model.decoder.kind={file}:StateOnly", "model.losses=" + json.dumps({f"{file}:squared_error": 1})]
    assert train(*SHORT, "training.steps=2", *own).status == 0
    assert "decoder.layers.2.bias" in weights(tmp_path / "model")

    use = ["eval", world / "test-query.jsonl", "--model", tmp_path / "model", "--shard=1/15"]
    assert "if you trust that, set WHENABOUTS_TRUSTED_DECODER" in run(*use).err
    monkeypatch.setenv("WHENABOUTS_TRUSTED_DECODER", f"{file}:StateOnly")
    assert run(*use).status == 0


def test_a_missing_video_is_left_out_and_named(world, train, tmp_path):
    labels = write_labels(
        world, tmp_path / "l.jsonl", lambda row: row | {"video": row["video"].replace("00001", "gone")}
    )
    result = train(*SHORT, "training.steps=1", f"labels={labels}")
    assert result.status == 0
    assert "gone.mp4: no such video" in result.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"video": "gone.mp4"}, "no labelled video that can be read"), ({"spans": [[4000, 9000]]}, "are in seconds")],
)
def test_labels_with_nothing_to_learn_from(change, cause, world, train, tmp_path):
    result = train(*SHORT, f"labels={write_labels(world, tmp_path / 'l.jsonl', lambda row: row | change)}")
    assert (result.status, cause in result.err) == (2, True)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("data.own=null", "add labels=FILE"),
        ("training.rate.factors.decodr=2", "no trained parameter has 'decodr'"),
        ("training.rate.peak=1e30", "no longer finite"),
        ("model.layers=9", "has 4 layers"),
        ("model.video.front_end=connector", "takes smolvlm"),
        ("training.precision=fp16", "needs a GPU"),
        (f"videos={os.devnull}/nowhere", "does not exist"),
    ],
)
def test_a_run_that_cannot_work_says_why(override, cause, train):
    result = train(*SHORT, override)
    assert (result.status, cause in result.err) == (2, True)


def test_weights_that_were_read_do_not_depend_on_their_file(tmp_path):
    """Windows cannot replace a file that is still mapped."""
    write_weights(file := tmp_path / "resume.safetensors", {"moment": torch.ones(4096)})
    read = read_weights(file)
    with file.open("r+b") as content:
        content.write(bytes(file.stat().st_size))
    assert read["moment"].all()


def test_a_recipe_may_give_a_rate_to_a_part_that_is_switched_off(train):
    result = train(*SHORT, "model.times=text", "model.enrichment=always", "training.rate.factors.decoder=5")
    assert result.status == 0, result.err
