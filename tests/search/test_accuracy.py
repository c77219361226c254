"""Fails if the default grounder gets clearly worse on real footage. Processors differ by a point or two."""


def test_accuracy_on_real_footage(shared, run):
    (report,) = run("eval", shared / "footage/labels.jsonl", "--json").rows
    metrics, blind = report["metrics"], max(one["metrics"]["mIoU"] for one in report["baselines"].values())
    assert report["queries"] == 12 and blind < 20
    assert metrics["mIoU"] > 77  # it is about 84
    assert metrics["R1@0.5"] > 88 and metrics["AUROC"] > 0.9
    assert metrics["present_found"] > 88 and metrics["absent_rejected"] == 100
