"""QVHighlights' moment retrieval: mAP and R1, over all windows and by their length."""

import math
from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Answer, Floats, Span
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.metrics.precision import average_precision, match
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Answers, Scorecard, best_iou
from whenabouts.research.evaluation.statistics import percent

_THRESHOLDS = [hundredths / 100 for hundredths in range(50, 100, 5)]
_LENGTHS = {"full": (-math.inf, math.inf), "short": (0, 10), "middle": (10, 30), "long": (30, 150)}
_KEPT_SPANS = 10


def score(rows: Sequence[Row], answers: Answers) -> Scorecard:
    card: Scorecard = {}
    for name, (above, most) in _LENGTHS.items():
        truths = [[span for span in row.target.spans if above < span.length <= most] for row in rows]
        among = list(map(bool, truths))
        precisions = np.array(list(map(_precisions, answers, truths))).T  # (thresholds, queries)
        ious = np.array(list(map(best_iou, answers, truths)))
        card["metrics_by_length", name, "MR-mAP"] = {
            **{str(least): percent(values, among) for least, values in zip(_THRESHOLDS, precisions, strict=True)},
            "average": percent(precisions.mean(axis=0), among),
        }
        card["metrics_by_length", name, "MR-R1"] = {str(least): percent(ious >= least, among) for least in _THRESHOLDS}

    recall, precision = (card["metrics_by_length", "full", name] for name in ("MR-R1", "MR-mAP"))
    main = {f"MR-full-R1@{least}": recall[least] for least in ("0.5", "0.7")}
    main |= {f"MR-full-mAP@{least}": precision[least] for least in ("0.5", "0.75")}
    main |= {f"MR-{name}-mAP": card["metrics_by_length", name, "MR-mAP"]["average"] for name in _LENGTHS}
    return {MAIN: main, **card}


def _precisions(answer: Answer | None, truths: Sequence[Span]) -> Floats:
    if not answer or not truths:
        return np.zeros(len(_THRESHOLDS))
    moments = sorted(answer.moments[:_KEPT_SPANS], key=lambda moment: -moment.score)
    return average_precision(match([moment.span for moment in moments], truths, _THRESHOLDS), len(truths))
