"""`whenabouts reproduce`, with stand-ins for the data and the pretrained parts."""

import json
import random
import shutil
import socket
import subprocess
import sys

import h5py
import numpy as np
import pytest
from mock_server import chatting
from world import scenes

import whenabouts
from whenabouts.research.reproduction import PAPERS
from whenabouts.research.reproduction.feature_split import longer_sentence
from whenabouts.research.reproduction.papers import read_paper
from whenabouts.research.reproduction.plan import plan_table

TABLES = [(paper, table) for paper in PAPERS for table in read_paper(paper).tables]
NARROW = "{queries: 1, layers: 1, width: 64, heads: 4}"


@pytest.fixture
def charades(tmp_path):
    """The generated world's videos, in Charades-STA's layout."""
    (videos := tmp_path / "data/charades_sta/videos").mkdir(parents=True)
    for split in ("train", "test"):
        lines = []
        for number in range(3):
            scenes.film(videos / f"{split}{number}.mp4", events := scenes.story(random.Random(number)), 0)
            lines += [f"{split}{number} {one.start} {one.end}##{one.vague}.\n" for one in events[:2]]
        (videos.parent / f"charades_sta_{split}.txt").write_text("".join(lines))
    return tmp_path / "data"


@pytest.fixture
def table_7(world, charades, tmp_path, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    parts = f"model.language_model={world / 'language-model'}", f"model.video.encoder={world / 'frame-encoder'}"
    video = f"model.video={{frames: 4, video_llama: null, image_qformer: {NARROW}, video_qformer: {NARROW}}}"
    small = "model.decoder={width: 32, heads: 2}", "training={steps: 2, batch: 2, validations: 1, use_gpu: false}"
    places = "--data", charades, "--out", tmp_path / "out", "--only", "charades-detect", "--only", "charades-mil"
    return ["reproduce", "edvtg", "7", *parts, video, *small, "held_out=0", *places]


def captioning(asked):
    if "yes or no" in asked.prompt:
        return "Yes."
    if "yes/no questions" in asked.prompt:
        return "1. Is it red?"
    shape, action = (next(one for one in words if one in asked.prompt) for words in (scenes.SHAPES, scenes.ACTIONS))
    return f"The large red {shape} {action}."


def served(server):
    return "--captioner", server.name, "--verifier", server.name


@pytest.mark.parametrize(("paper", "table"), TABLES)
def test_every_table_is_planned_and_says_where_its_data_is(paper, table, tmp_path):
    plan = plan_table(paper, table, (), tmp_path / "data", tmp_path / "out", ())
    assert plan.runs and plan.missing() and all(one.offered_at for one in plan.missing())
    assert all(len(row.figures) == len(plan.table.metrics) for row in plan.table.rows if row.figures)
    assert not any(path.is_relative_to(plan.data) for path in plan.labels)


def test_a_check_lists_all_that_is_missing_at_once_and_writes_nothing(run, charades, tmp_path):
    result = run("reproduce", "edvtg", "7", "--data", charades, "--out", tmp_path / "out", "--check", "--json")
    (report,) = result.rows
    missing = [one["path"].removeprefix(f"{charades}/activitynet_captions/") for one in report["missing"]]
    assert result.status == 2 and sorted(missing) == ["train.json", "val_2.json", "videos"]
    assert len(report["runs"]) == 6 and all(one["hours"] > 1 and one["gigabytes"] > 20 for one in report["runs"])
    assert "activity-net.org" in run("reproduce", "edvtg", "7", "--data", charades, "--out", tmp_path / "out").out
    assert not (tmp_path / "out").exists()


def test_a_checkpoint_that_is_given_takes_the_place_of_pretraining(tmp_path):
    def runs(*overrides):
        return list(plan_table("edvtg", "3", ["tacos"], tmp_path, tmp_path, overrides).runs)

    assert runs() == ["pretrain", "stg-tacos"] and runs("start_from=mine") == ["stg-tacos"]


def test_a_table_runs_from_end_to_end_and_then_does_nothing_again(run, table_7, charades, tmp_path):
    before = sorted(charades.rglob("*"))
    with chatting(captioning) as server:
        first = run(*table_7, *served(server))
    assert first.status == 0, first.err
    assert "paper's mIoU" in first.out and "33.2" in first.out and "40.3" in first.out and "Blind" in first.out
    assert "large red" in (tmp_path / "out/labels/charades_sta/enriched.jsonl").read_text()
    assert json.loads((tmp_path / "out/runs/charades-mil/config.json").read_text())["model"]["enrichment"] == "mil"
    assert sorted(charades.rglob("*")) == before

    again = run(*table_7)
    assert again.out == first.out and not again.err
    shutil.rmtree(tmp_path / "out/runs/charades-mil")
    assert run(*table_7).err.count("Training charades") == 1
    assert "other settings" in run(*table_7, "training.seed=5").err


def test_two_processes_share_every_step(table_7):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = "--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"
    launch = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address, "-m", "whenabouts"
    with chatting(captioning) as server:
        command = [*launch, *table_7, *served(server), "--json"]
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout
    detect, mil, _ = json.loads(printed)["rows"]
    assert (detect["queries"], mil["queries"], mil["paper"]["mIoU"]) == (6, 6, 40.3)
    assert mil["gain"] == pytest.approx(mil["ours"]["mIoU"] - detect["ours"]["mIoU"])


def test_mllc_s_table_has_the_mean_of_the_types_and_the_frequency_prior(shared, tmp_path):
    rows = json.loads((shared / "datasets/annotations/tempo_hl/tempoHL+didemo_test.json").read_text())
    videos = sorted({row["video"] for row in rows})[:8]
    for name in ("tempo_hl", "didemo"):
        (tmp_path / name).mkdir()
    for split in ("train", "val", "test"):
        part = [row for row in rows if row["video"] in videos]
        (tmp_path / f"tempo_hl/tempoHL+didemo_{split}.json").write_text(json.dumps(part))
    for name in ("average_fc7.h5", "average_global_flow.h5"):
        with h5py.File(tmp_path / "didemo" / name, "w") as file:
            file.update({video: np.random.default_rng(at).random((6, 8)) for at, video in enumerate(videos)})
    (tmp_path / "glove.6B.300d.txt").write_text("the 0.1 0.2\nbefore 0.3 0.1\n")

    small = "training={steps: 2, batch: 4, validations: 1}", "model={width: 8, text: {lstm_width: 8}}"
    table = whenabouts.reproduce("mllc", 6, *small, data=tmp_path, out=tmp_path / "out", only="hl-mllc")
    ours, blind = table.rows
    assert ours.paper == {"R@1": 20.82, "R@5": 71.68, "mIoU": 44.57} and 0 < ours.ours["mIoU"] < 100
    assert blind.title.startswith("Blind") and "paper&#39;s mIoU" in table._repr_html_()


def test_an_enrichment_is_the_shortest_longer_sentence_with_the_query_s_words():
    sentences = [
        "A person sits",
        "He opens the door and then walks out again",
        " Someone opened a door to the old garage",
    ]
    assert longer_sentence("person opens door.", sentences) == "someone opened a door to the old garage"
    assert longer_sentence("person eats a sandwich.", sentences) is None


def test_each_recipe_of_a_paper_says_what_it_aims_at(run):
    (line,) = (one for one in run("recipes").out.splitlines() if one.startswith("eight-gpus"))
    assert "40.3" in line and "table 7" in line
