"""NExT-GQA's IoP, IoU and Acc@GQA. Questions with no prediction are left out, as its evaluator does."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Answer
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Answers, Scorecard, best_iou, first_span
from whenabouts.research.evaluation.statistics import percent

_THRESHOLDS = (0.3, 0.5)


def score(rows: Sequence[Row], answers: Answers) -> Scorecard:
    answered = [answer is not None for answer in answers]
    iops = np.array(list(map(_iop, rows, answers)))
    ious = np.array([best_iou(answer, row.target.spans) for row, answer in zip(rows, answers, strict=True)])
    metrics = {}
    choices = [answer.choice if answer else None for answer in answers]
    if any(choices):
        right = np.array([choice == row.target.choice for row, choice in zip(rows, choices, strict=True)])
        metrics["Acc@GQA"] = percent(right & (iops >= 0.5), answered)
    for name, values in (("IoP", iops), ("IoU", ious)):
        metrics[f"m{name}"] = percent(values, answered)
        metrics |= {f"{name}@{least}": percent(values >= least, answered) for least in _THRESHOLDS}
    return {MAIN: metrics}


def _iop(row: Row, answer: Answer | None) -> float:
    """The share of the prediction that lies in its best window."""
    if not (span := first_span(answer)):
        return 0.0
    if not span.length:
        return float(any(window.start <= span.start <= window.end for window in row.target.spans))
    return max(span.overlap(window) / span.length for window in row.target.spans)
