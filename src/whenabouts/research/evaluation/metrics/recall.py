"""R1 at IoU thresholds and mIoU, by the rules of VSLNet's evaluator; and absent events against present ones."""

from collections.abc import Sequence

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.types import Answer, Span
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Answers, Scorecard, best_iou, first_span
from whenabouts.research.evaluation.statistics import Statistic, auroc, percent

_THRESHOLDS = (0.3, 0.5, 0.7)
_INSTANT_SECONDS = 3


def score(rows: Sequence[Row], answers: Answers) -> Scorecard:
    truths = [row.target.spans for row in rows]
    card = {MAIN: _recall(answers, truths) | _instants(answers, truths) | presence(rows, answers)}
    if (clipped := [_clipped(row) for row in rows]) != truths:
        card[("metrics_ground_truth_clipped",)] = _recall(answers, clipped)
    return card


def presence(rows: Sequence[Row], answers: Answers) -> dict[str, Statistic]:
    present = np.array([bool(row.target.spans) for row in rows])
    if present.all():
        return {}
    scores = np.array([answer.moments[0].score if answer and answer.moments else -np.inf for answer in answers])
    return {
        "AUROC": auroc(scores, present),
        "present_found": percent(scores >= DEFAULT_MIN_SCORE, present),
        "absent_rejected": percent(scores < DEFAULT_MIN_SCORE, ~present),
    }


def hits_instant(span: Span, instant: Span) -> bool:
    return abs(span.middle - instant.start) <= _INSTANT_SECONDS


def _recall(answers: Answers, truths: Sequence[tuple[Span, ...]]) -> dict[str, Statistic]:
    ious, present = np.array(list(map(best_iou, answers, truths))), list(map(bool, truths))
    return {f"R1@{least}": percent(ious >= least, present) for least in _THRESHOLDS} | {"mIoU": percent(ious, present)}


def _instants(answers: Answers, truths: Sequence[tuple[Span, ...]]) -> dict[str, Statistic]:
    """No span overlaps an instant, so IoU says nothing about those."""
    is_instant = [bool(spans) and not any(span.length for span in spans) for spans in truths]
    if not any(is_instant):
        return {}
    return {f"instant@{_INSTANT_SECONDS}s": percent(list(map(_is_centred, answers, truths)), is_instant)}


def _is_centred(answer: Answer | None, instants: tuple[Span, ...]) -> bool:
    span = first_span(answer)
    return bool(span and any(hits_instant(span, instant) for instant in instants))


def _clipped(row: Row) -> tuple[Span, ...]:
    return tuple(Span(max(0, span.start), min(span.end, row.duration or np.inf)) for span in row.target.spans)
