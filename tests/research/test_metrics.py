"""Small cases whose scores were worked out from each metric's definition."""

import json

import pytest


@pytest.fixture
def score(run, tmp_path):
    def score(name, labels, predictions, *options):
        (tmp_path / name).write_text(labels)
        (tmp_path / "run.jsonl").write_text(lines(*predictions))
        (report,) = run("eval", tmp_path / name, "--predictions", tmp_path / "run.jsonl", "--json", *options).rows
        return report

    return score


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def close_to(figures):
    return pytest.approx(figures, abs=0.01)


def test_recall_iou_and_absent_events(score):
    truths = {"whole": [[0, 10]], "half": [[0, 10]], "second": [[0, 2], [20, 30]], "missed": [[0, 10]], "absent": []}
    labels = lines(*({"id": id_, "video": id_, "query": "x", "spans": spans} for id_, spans in truths.items()))
    guesses = {"whole": [0, 10, 0.9], "half": [5, 10, 0.8], "second": [20, 24, 0.1], "absent": [0, 1, 0.15]}
    report = score("labels.jsonl", labels, ({"id": id_, "spans": [span]} for id_, span in guesses.items()))
    # The IoUs are 1, 0.5, 0.4 and 0. Two of the four present events outscore the absent one.
    assert report["metrics"] == close_to(
        {
            "R1@0.3": 75,
            "R1@0.5": 50,
            "R1@0.7": 25,
            "mIoU": 47.5,
            "AUROC": 0.5,
            "present_found": 50,
            "absent_rejected": 100,
        }
    )
    assert report["missing_predictions"] == 1


def test_didemo_counts_the_three_annotators_who_agree_best(score):
    votes = [[[0, 0]] * 3 + [[5, 5]], [[0, 0]] * 2 + [[0, 1]] * 2]
    labels = [{"annotation_id": at, "video": "v", "description": "x", "times": own} for at, own in enumerate(votes)]
    ranking = [[0, 5], [0, 10]]
    report = score(
        "test.json", json.dumps(labels), ({"id": at, "spans": ranking} for at in (0, 1)), "--format", "didemo"
    )
    # The second query's best ranks are 1, 1 and 2, and its best IoUs 1, 1 and 0.5.
    assert report["metrics"] == close_to({"R@1": 50, "R@5": 100, "mIoU": 100 * (1 + 2.5 / 3) / 2})


def test_qvhighlights_average_precision(score):
    labels = lines({"qid": 1, "query": "x", "vid": "v", "duration": 150, "relevant_windows": [[0, 10], [100, 120]]})
    spans = [[0, 10, 0.9], [50, 60, 0.8], [100, 112, 0.7]]  # IoUs of 1, 0 and 0.6
    metrics = score("val.jsonl", labels, [{"id": 1, "spans": spans}], "--format", "qvhighlights")["metrics"]
    both, first = 100 * (1 + 2 / 3) / 2, 50
    assert (metrics["MR-full-mAP@0.5"], metrics["MR-full-mAP@0.75"]) == close_to((both, first))
    assert metrics["MR-full-mAP"] == close_to((3 * both + 7 * first) / 10)  # 0.6 passes three of the ten thresholds
    assert (metrics["MR-short-mAP"], metrics["MR-full-R1@0.7"]) == (100, 100)


def test_nextgqa_needs_the_right_answer_in_the_right_place(score, tmp_path):
    questions = "video_id,qid,question,answer,a0,a1,a2,a3,a4\n" + "".join(
        f"v,{at},why,a,a,b,c,d,e\n" for at in range(3)
    )
    times = {"v": {"duration": 30, "location": {str(at): [[0, 10]] for at in range(3)}}}
    (tmp_path / "gsub_test.json").write_text(json.dumps(times))
    guesses = [([0, 5], "a"), ([0, 10], "b"), ([8, 18], "a")]  # IoPs of 1, 1 and 0.2
    rows = ({"id": f"v_{at}", "spans": [span], "answer": answer} for at, (span, answer) in enumerate(guesses))
    metrics = score("test.csv", questions, rows, "--format", "nextgqa")["metrics"]
    expected = 100 / 3, 220 / 3, 100 * (0.5 + 1 + 2 / 18) / 3
    assert (metrics["Acc@GQA"], metrics["mIoP"], metrics["mIoU"]) == close_to(expected)


def test_htstep_lets_a_span_match_another_steps_segment(score, tmp_path):
    (tmp_path / "taxonomy.csv").write_text(
        "global_step_index,activity,variation,headline\n1,tea,a,boil\n2,tea,a,pour\n"
    )
    segments = [{"segment": [0, 10], "id": 1}, {"segment": [20, 30], "id": 2}]
    video = {"subset": "val", "duration": 40, "activity": "tea", "variation": "a", "annotations": segments}
    swapped = [{"id": "v_1", "spans": [[20, 30, 0.9]]}, {"id": "v_2", "spans": [[0, 4.5, 0.8]]}]  # IoUs of 1 and 0.45
    report = score("annotations.json", json.dumps({"v": video}), swapped, "--format", "htstep")
    assert (report["metrics"]["mAP@0.4"], report["metrics"]["mAP@0.5"], report["metrics"]["mAP@[0.3-0.7]"]) == (
        100,
        50,
        70,
    )
    assert report["metrics_steps_must_match"]["mAP@0.3"] == 0
