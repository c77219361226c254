"""Scores must equal those of each data set's official evaluator."""

import json
import shutil

import pytest

CASES = [
    "didemo",
    "htstep",
    "htstep_published",
    "nextgqa",
    "qvhighlights",
    "recall_iou",
    "recall_iou_published",
    "recall_iou_tacos",
    "tempo_hl",
]
OUR_NAMES = {"for_contrast_if_the_step_had_to_match_not_official": "metrics_steps_must_match"}


def flat(tree, path=()):
    if not isinstance(tree, dict):
        return {path: tree}
    return {place: value for name, branch in tree.items() for place, value in flat(branch, (*path, name)).items()}


@pytest.mark.parametrize("case", CASES)
def test_a_golden_case_matches(case, shared, run, tmp_path):
    folder = shared / "datasets"
    expected = json.loads((folder / "golden" / case / "expected.json").read_text())
    truth = expected["ground_truth"]
    labels = folder / truth.get("annotations", truth.get("questions"))
    if "durations" in truth:  # Charades' table of lengths may not be passed on
        del expected["metrics_ground_truth_clipped"]
        labels = shutil.copy(labels, tmp_path)

    given = ["--format", expected["dataset"], "--predictions", folder / expected["predictions"]]
    (report,) = run("eval", labels, *given, "--json").rows
    wanted = {
        OUR_NAMES.get(name, name): part for name, part in expected.items() if name.startswith(("metrics", "for_"))
    }
    assert flat({name: report[name] for name in wanted}) == pytest.approx(flat(wanted), abs=0.01)
    assert report["queries"] == expected.get("queries", report["queries"])
    assert report["unknown_predictions"] == expected.get("lines_for_steps_outside_the_article", 0)
    for name, value in report["metrics"].items():
        low, high = report["intervals"]["metrics"][name]
        assert low <= value <= high


def prior(run, shared, name, stem):
    test, val = (next((shared / "datasets/annotations" / name).glob(stem.format(split))) for split in ("test", "val"))
    return run("eval", test, "--format", name, "--train-labels", val, "--json").rows[0]["baselines"]["frequency prior"]


def test_the_frequency_prior_gives_the_mllc_papers_row(shared, run):
    figures = prior(run, shared, "tempo_hl", "*_{}.json*")
    mean, before = figures["metrics_mean_of_types"], figures["metrics_by_type"]["before"]
    assert (mean["R@1"], mean["mIoU"]) == pytest.approx((10.69, 19.49), abs=0.01)
    assert (before["R@1"], before["mIoU"]) == pytest.approx((29.31, 51.92), abs=0.01)


def test_the_frequency_prior_on_didemo(shared, run):
    figures = prior(run, shared, "didemo", "{}_data.json")["metrics"]
    assert (figures["R@1"], figures["mIoU"]) == pytest.approx((19.40, 25.42), abs=0.01)
