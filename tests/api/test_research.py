"""Data sets, training and evaluation from Python, and in a notebook."""

import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import whenabouts
from whenabouts import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
LABELS = EXAMPLES / "labels.jsonl"


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("trained")
    settings = {"labels": whenabouts.load_dataset(LABELS), "held_out": 0.4, "training": {"steps": 20}}
    return whenabouts.train("mllc", "training.validations=1", **settings, out=folder / "m", index_dir=folder / "index")


def test_evaluate_gives_what_the_command_prints(run):
    seen = []
    evaluation = whenabouts.evaluate(LABELS, on_progress=lambda *counted: seen.append(counted))
    (printed,) = run("eval", LABELS, "--json").rows
    assert evaluation.metrics == printed["metrics"] and evaluation.to_json().keys() == printed.keys()
    assert round(evaluation.answers["coffee"].moments[0].start) == 4
    assert "blind: whole video" in repr(evaluation) and seen[-1] == ("Grounding", 1, 1)


def test_saved_predictions_are_scored_and_compared(tmp_path):
    first = whenabouts.evaluate(LABELS, save=(saved := tmp_path / "run.jsonl"))
    assert whenabouts.evaluate(LABELS, predictions=saved).metrics == first.metrics
    assert whenabouts.evaluate(LABELS, compare=saved).to_json()["difference"]["metrics"]["mIoU"] == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: whenabouts.load_dataset("nothing.jsonl"), "nothing.jsonl"),
        (lambda: whenabouts.load_dataset(LABELS, task="poem"), "unknown task"),
        (lambda: whenabouts.evaluate(LABELS, videos="nowhere"), "nowhere does not exist"),
        (lambda: whenabouts.evaluate(whenabouts.load_dataset(LABELS), split="val"), "load_dataset"),
        (lambda: whenabouts.train("mllc", labels=LABELS, out="m", training={"stepz": 1}), "did you mean"),
        (lambda: whenabouts.train("mllc", labels=LABELS, out="m", training={"trackers": "wandbb"}), "choose from"),
        (lambda: whenabouts.train("finetune/stg-tacos", out="m"), "start_from=FOLDER"),
        (lambda: whenabouts.find(["a cat", "a dog"], EXAMPLES / "sample.mp4"), "use align"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        call()
    assert not list(tmp_path.iterdir())


def test_labels_that_were_changed_in_memory_are_not_swapped_for_their_file(tmp_path):
    labels = whenabouts.load_dataset(LABELS)
    with pytest.raises(InputError, match="save them to a file"):
        whenabouts.train("mllc", labels=replace(labels, rows=labels.rows[:2]), out=tmp_path / "m")


def test_a_checkpoint_has_a_card_that_names_no_folder(trained):
    card = (trained.path / "README.md").read_text()
    assert f"step {trained.kept_step} of 20" in card and "`labels.jsonl`" in card and "blind: whole video" in card
    assert f"{trained.held_out['own'].metrics['mIoU']:.2f}" in card
    assert str(trained.path.parent) not in card and str(EXAMPLES) not in card


def test_training_tells_its_loss_and_leaves_a_readme_alone(run, tmp_path):
    (tmp_path / "README.md").write_text("Mine")
    result = run("train", "mllc", f"labels={LABELS}", "training={steps: 3, trackers: []}", "--out", tmp_path)
    assert "Step 1 of 3: loss " in result.err and "Step 3 of 3: loss " in result.err
    assert (tmp_path / "README.md").read_text() == "Mine" and not (tmp_path / "logs").exists()


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("how many times is there a cat?", {}),
        ("the second time there is a cat", {}),
        ("was there a giraffe?", {}),
        ("an animal but not a cat", {}),
        ("a cat", {"since": "2031-01-01"}),
        ("a giraffe", {}),
    ],
)
def test_a_trained_model_keeps_what_the_default_knows(trained, sample, query, options):
    assert whenabouts.ask(query, sample, model=trained, **options) == whenabouts.ask(query, sample, **options)


def test_a_trained_model_places_a_description_and_the_default_scores_it(trained, sample):
    own = whenabouts.evaluate(LABELS, model=trained).answers["cat"].moments[0]
    found, usual = (whenabouts.find("a cat", sample, model=model) for model in (trained, None))
    assert found[0].span == own.span and [one.score for one in found] == [one.score for one in usual]
    assert whenabouts.align(["a cup of coffee", "a giraffe"], sample, model=trained)[1] is None


def test_users_text_stays_text_in_a_notebook(sample, tmp_path):
    shown = whenabouts.find("a cat <script>", shutil.copy(sample, tmp_path / "a&b.mp4"), min_score=0)._repr_html_()
    assert "&lt;script&gt;" in shown and "<script>" not in shown and "a&amp;b.mp4" in shown


def test_the_example_notebook_runs(tmp_path, encoder, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "research.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": EXAMPLES}}).execute()
    outputs = [one.get("data", {}) for cell in notebook.cells for one in cell.get("outputs", ())]
    cats, table, _, after = (one["text/html"] for one in outputs if "text/html" in one)
    assert cats.count("data:image/jpeg") == 2 and "blind: whole video" in table and after.count("<img") == 1
