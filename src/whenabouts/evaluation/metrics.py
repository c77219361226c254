"""Scores predictions against targets, in percent, by the rules of VSLNet's evaluator."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whenabouts.core.types import Moment, Target

THRESHOLDS = (0.3, 0.5, 0.7)


@dataclass(frozen=True)
class Prediction:
    video: str
    query: str
    target: Target
    moments: tuple[Moment, ...]  # best first

    @property
    def iou(self) -> float:
        """Of the first moment, with the true span that suits it best."""
        return max((moment.span.iou(span) for moment in self.moments[:1] for span in self.target.spans), default=0.0)

    @property
    def score(self) -> float:
        return self.moments[0].score if self.moments else 0.0


def score(predictions: Sequence[Prediction], min_score: float) -> dict[str, float]:
    """Recall and mIoU over the present events. AUROC, as a fraction, where some are absent too."""
    present = [prediction for prediction in predictions if prediction.target.spans]
    absent = [prediction for prediction in predictions if not prediction.target.spans]
    metrics: dict[str, float] = {}
    if present:
        ious = np.array([prediction.iou for prediction in present])
        metrics |= {f"R1@{threshold}": _percent(ious >= threshold) for threshold in THRESHOLDS}
        metrics["mIoU"] = _percent(ious)
    if absent:
        yes, no = (np.array([prediction.score for prediction in group]) for group in (present, absent))
        if present:
            metrics |= {"AUROC": auroc(yes, no), "present_found": _percent(yes >= min_score)}
        metrics["absent_rejected"] = _percent(no < min_score)
    return metrics


def auroc(present: np.ndarray, absent: np.ndarray) -> float:
    """The chance that a present event outscores an absent one, with ties counting half."""
    absent = np.sort(absent)
    below = np.searchsorted(absent, present, "left") + np.searchsorted(absent, present, "right")
    return float(below.mean() / (2 * len(absent)))


def _percent(values: np.ndarray) -> float:
    return float(100 * values.mean())
