"""What a researcher does with `eval`: own grounders, resuming, shards, comparisons and the report."""

import json
import subprocess
import sys
import uuid

import h5py
import numpy as np
import pytest

from whenabouts import Answer, Moment, Span, VideoError
from whenabouts.core.types import Target
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.datasets.finder import Finder
from whenabouts.research.evaluation.papers import paper_figures
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.research.evaluation.results import evaluate
from whenabouts.research.evaluation.statistics import auroc, estimate, percent

GROUNDER = """
import pathlib, sys
from whenabouts import Answer, Moment, Span

class FirstHalf:
    def ground(self, video, request):
        here = pathlib.Path(__file__).parent
        if video.id == "v3" and (here / "stop").exists():
            raise KeyboardInterrupt
        print("asked", video.id, request.task, file=sys.stderr)
        return [Answer((Moment(Span(0, video.duration / 2), 0.9),)) for _ in request.queries]

class Silent:
    def ground(self, video, request):
        return []
"""


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def module(tmp_path, monkeypatch):
    name = f"grounder_{uuid.uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(GROUNDER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return name


@pytest.fixture
def labels(tmp_path):
    """Six videos of 20 s in one HDF5 file. The first half has an IoU of 1, 0.9, ... 0.5."""
    with h5py.File(tmp_path / "features.h5", "w") as file:
        for number in range(6):
            file[f"v{number}/c3d_features"] = np.ones((20, 4))
    rows = [{"id": f"q{n}", "video": f"v{n}", "query": "<b>x</b>", "spans": [[n, 10]]} for n in range(6)]
    return write_lines(tmp_path / "labels.jsonl", rows)


@pytest.fixture
def run_own(labels, module, run):
    return lambda *more: run("eval", labels, "--features", "features.h5", "--model", f"{module}:FirstHalf", *more)


def test_training_labels_with_no_lengths_to_be_had_are_refused_before_any_grounding(run_own, tmp_path):
    rows = [{"video": "elsewhere", "query": "x", "spans": [[2, 10]]}]
    result = run_own("--train-labels", write_lines(tmp_path / "train.jsonl", rows))
    assert "needs the lengths" in result.err and "asked" not in result.err


def test_the_documented_grounder_runs_in_eval_and_find(sample, run):
    model = ["--model", f"{sample.with_name('best_frame.py')}:BestFrame"]
    assert run("eval", sample.with_name("labels.jsonl"), *model, "--json").rows[0]["metrics"]["mIoU"] > 10
    (found,) = run("find", "a cup of coffee", sample, *model, "--json").rows
    assert 3.9 <= found["start"] < found["end"] <= 8.1


@pytest.mark.parametrize(
    ("name", "cause"),
    [("nowhere:X", "cannot import"), ("{}:X", "no class or function X"), ("{}:Silent", "0 answers to 1")],
)
def test_a_grounder_that_breaks_the_protocol_is_named(name, cause, module, labels, run):
    result = run("eval", labels, "--features", "features.h5", "--model", name.format(module))
    assert result.status == 2 and cause in result.err


def test_a_run_is_recorded_and_its_file_scores_the_same(run_own, labels, module, run, tmp_path):
    (direct,) = run_own("--save", "p.jsonl", "--json").rows
    assert direct["metrics"]["mIoU"] == pytest.approx(75)
    settings = json.loads((tmp_path / "p.jsonl.run.json").read_text())["settings"]
    assert (settings["model"], settings["format"]) == (f"{module}:FirstHalf", "jsonl") and settings["whenabouts"]
    assert run("eval", labels, "--predictions", "p.jsonl", "--json").rows == [direct]


def test_an_interrupted_run_goes_on_where_it_stopped(run_own, tmp_path):
    (tmp_path / "stop").touch()
    assert run_own("--save", "p.jsonl").status == 130
    (journal,) = tmp_path.glob("*.unfinished")
    journal.write_bytes(journal.read_bytes()[:-9])  # as if it was killed while writing the third
    (tmp_path / "stop").unlink()

    result = run_own("--save", "p.jsonl", "--json")
    assert "Resuming after 2 of 6" in result.err and "asked v1" not in result.err and "asked v2" in result.err
    assert result.rows == run_own("--json").rows and not journal.exists()


@pytest.mark.parametrize("numbers", [(0, 1), (1, 2)])
def test_shards_merge_into_the_whole_run(numbers, run_own, labels, run):
    for number in numbers:
        assert run_own("--shard", f"{number}/2", "--save", f"{number}.jsonl", "--json").rows[0]["videos"] == 3
    shards = [word for number in numbers for word in ("--predictions", f"{number}.jsonl")]
    assert run("eval", labels, *shards, "--json").rows == run_own("--json").rows
    assert "already a prediction" in run("eval", labels, *shards, *shards[:2]).err


def test_missing_videos_are_counted_and_left_out(run_own, labels):
    labels.write_text(labels.read_text() + '{"video": "gone", "query": "x", "spans": [[0, 1]]}')
    result = run_own()
    assert result.status == 0 and "Missing videos: 1. Queries left out: 1." in result.out and "75.00" in result.out


def test_missing_predictions_are_misses_and_unknown_ones_are_counted(labels, run, tmp_path):
    made = write_lines(tmp_path / "p.jsonl", [{"id": "q0", "spans": [[0, 10, 1]]}, {"id": "other", "spans": []}])
    (report,) = run("eval", labels, "--predictions", made, "--json").rows
    assert (report["missing_predictions"], report["unknown_predictions"]) == (5, 1)
    assert report["metrics"]["mIoU"] == pytest.approx(100 / 6)
    assert "5 missing predictions, counted as misses; 1 unknown" in run("eval", labels, "--predictions", made).out
    assert run("eval", labels, "--predictions", made, "--only-predicted", "--json").rows[0]["metrics"]["mIoU"] == 100


def test_a_paired_comparison_sees_a_small_steady_gain(labels, run, tmp_path):
    a, b = (
        write_lines(tmp_path / f"{end}.jsonl", [{"id": f"q{n}", "spans": [[0, end]]} for n in range(6)])
        for end in (10, 10.2)
    )
    (report,) = run("eval", labels, "--predictions", a, "--compare", b, "--json").rows
    low, high = report["difference"]["intervals"]["metrics"]["mIoU"]
    assert 1 < low < 75 * (1 - 10 / 10.2) < high < 2
    assert np.diff(report["intervals"]["metrics"]["mIoU"]) > 10


def test_the_frequency_prior_comes_from_the_training_labels(run_own, tmp_path):
    rows = [{"video": f"t{n}", "query": "x", "spans": [[10, 50]], "duration": 100} for n in range(3)]
    (report,) = run_own("--train-labels", write_lines(tmp_path / "train.jsonl", rows), "--json").rows
    expected = np.mean([Span(2, 10).iou(Span(n, 10)) for n in range(6)])
    assert report["baselines"]["frequency prior"]["metrics"]["mIoU"] == pytest.approx(100 * expected)


def test_the_frequency_prior_takes_lengths_from_features(run_own, tmp_path):
    rows = [{"video": name, "query": "x", "spans": [[2, 10]]} for name in ("v0", "v1", "elsewhere")]
    result = run_own("--train-labels", write_lines(tmp_path / "train.jsonl", rows), "--json")
    expected = np.mean([Span(2, 10).iou(Span(n, 10)) for n in range(6)])
    assert result.rows[0]["baselines"]["frequency prior"]["metrics"]["mIoU"] == pytest.approx(100 * expected)
    assert "only 2 of 3 videos" in result.err


def test_the_frequency_prior_takes_lengths_from_videos(video, module, run, tmp_path):
    labels = write_lines(tmp_path / "labels.jsonl", [{"video": video.name, "query": "x", "spans": [[12, 16]]}])
    (report,) = run("eval", labels, "--model", f"{module}:FirstHalf", "--train-labels", labels, "--json").rows
    assert report["baselines"]["frequency prior"]["metrics"]["mIoU"] == pytest.approx(100)


def test_a_free_answer_becomes_a_ranking_of_didemos_moments(labels, module, run, tmp_path):
    row = {"annotation_id": 1, "video": "v0.mov", "description": "x", "times": [[0, 1]] * 4}
    (tmp_path / "test_data.json").write_text(json.dumps([row]))
    source = ["--features", "features.h5", "--model", f"{module}:FirstHalf", "--save", "p.jsonl"]
    (report,) = run("eval", "test_data.json", "--format", "didemo", *source, "--json").rows
    assert report["metrics"] == {"R@1": 100, "R@5": 100, "mIoU": 100}
    assert len(json.loads((tmp_path / "p.jsonl").read_text())["spans"]) == 21


@pytest.mark.parametrize("task", ["query", "paragraph", "question", "article"])
def test_each_task_reaches_the_grounder(task, run_own):
    assert f"asked v0 {task}" in run_own("--task", task).err


def test_scoring_predictions_imports_no_model_library(labels, tmp_path):
    made = write_lines(tmp_path / "p.jsonl", [{"id": "q0", "spans": []}])
    command = [sys.executable, "-X", "importtime", "-m", "whenabouts", "eval", labels, "--predictions", made]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imports and not {"torch", "transformers", "openvino"} & set(imports)


def test_the_report_has_plots_and_stills_and_keeps_text_as_text(sample, run, tmp_path):
    row = {"id": "a", "video": sample.name, "query": "<script>alert(1)</script>", "spans": [[4, 8]], "duration": 20}
    labels = write_lines(tmp_path / "l.jsonl", [row])
    made = write_lines(tmp_path / "p.jsonl", [{"id": "a", "spans": [[16, 20, 0.7]]}])
    run("eval", labels, "--predictions", made, "--videos", sample.parent, "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "from the paper" not in page
    assert (page.count("<svg"), page.count("data:image/jpeg")) == (2, 6)


def test_the_report_shows_twenty_enrichments_with_their_frames(sample, run, tmp_path):
    rows = [{"id": at, "video": sample.name, "query": "a cup", "spans": [[4, 8]], "duration": 20} for at in range(30)]
    answers = [{"id": at, "spans": [[4, 8, 0.7]], "enriched": f"a <b>red</b> cup, number {at}"} for at in range(30)]
    labels, made = write_lines(tmp_path / "l.jsonl", rows), write_lines(tmp_path / "p.jsonl", answers)
    run("eval", labels, "--predictions", made, "--videos", sample.parent, "--report", tmp_path / "r.html")
    shown = (tmp_path / "r.html").read_text(encoding="utf-8").partition("picked at random")[2].partition("<h2>")[0]
    assert (shown.count("a &lt;b&gt;red&lt;/b&gt; cup"), shown.count("data:image/jpeg")) == (20, 120)


@pytest.mark.parametrize(("queries", "is_shown"), [(4001, True), (4000, False)])
def test_a_papers_figure_needs_the_same_counts(queries, is_shown, tmp_path):
    rows = tuple(Row(f"v{n % 25}", "x", Target((Span(0, 1),), str(n))) for n in range(queries))
    made = Predictions({row.target.id: Answer((Moment(Span(0, 1), 1),)) for row in rows})
    assert bool(paper_figures(evaluate(Dataset(tmp_path, "tacos", rows), {"model": made}))) == is_shown


def test_the_bootstrap_resamples_videos_not_queries():
    hits = np.repeat(np.arange(100) % 2, 20)
    (figure,) = estimate({"x": percent(hits)}, np.repeat(np.arange(100), 20)).values()
    assert figure.interval == pytest.approx((40.2, 59.8), abs=1.5)  # 1.96 standard errors of 100 coins


def test_auroc_counts_ties_as_half():
    assert auroc([0.9, 0.5, 0.5, 0.1], [True, True, False, False])(np.ones((1, 4))) == [3.5 / 4]


@pytest.mark.parametrize(
    ("video", "file"),
    [
        ("AB12C", "all/AB12C.mp4"),
        ("v_uqiMw7tQ1Cc", "uqiMw7tQ1Cc.mkv"),
        ("s30-d52.avi", "s30-d52-cam-002.avi"),
        ("1@N_2_3.", "1@N_2_3..mp4"),
        ("NUsG9BgSes0_210.0_360.0", "NUsG9BgSes0_210.0_360.0.mp4"),
    ],
)
def test_videos_are_found_under_their_published_names(video, file):
    assert Finder([file, "other.mp4"], [video]).find(video) == file


def test_a_name_is_never_matched_with_another_folders_video():
    assert Finder(["b/x.mp4"], ["a/x.mp4", "b/x.mp4"]).find("a/x.mp4") is None
    with pytest.raises(VideoError, match="both"):
        Finder(["a/x.mp4", "b/x.mp4"], ["x"]).find("x")
