"""DiDeMo's and TEMPO's R@1, R@5 and mIoU, which forgive the annotators who disagree with the best three."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from whenabouts.core.types import Answer
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Answers, Scorecard, best_iou
from whenabouts.research.evaluation.statistics import Statistic, mean_of, percent

_COUNTED_ANNOTATORS = 3
_TYPES = ("didemo", "before", "after", "then", "while")


def score(rows: Sequence[Row], answers: Answers) -> Scorecard:
    ranks, ious = np.array(list(map(_rank_and_iou, rows, answers))).T

    def among(mask: ArrayLike) -> dict[str, Statistic]:
        return {"R@1": percent(ranks <= 1, mask), "R@5": percent(ranks <= 5, mask), "mIoU": percent(ious, mask)}

    card = {MAIN: among(True)}
    types = np.array([row.target.category for row in rows])
    by_type = {
        name: among(types == name) for name in dict.fromkeys([*_TYPES, *types.tolist()]) if name and name in types
    }
    if by_type:
        card |= {("metrics_by_type", name): figures for name, figures in by_type.items()}
        card[("metrics_mean_of_types",)] = {
            name: mean_of([figures[name] for figures in by_type.values()]) for name in card[MAIN]
        }
    return card


def _rank_and_iou(row: Row, answer: Answer | None) -> tuple[float, float]:
    ranking = [moment.span for moment in answer.moments] if answer else []
    ranks = sorted(ranking.index(vote) + 1 if vote in ranking else len(row.candidates) for vote in row.target.votes)
    ious = sorted(best_iou(answer, [vote]) for vote in row.target.votes)
    return fmean(ranks[:_COUNTED_ANNOTATORS]), fmean(ious[-_COUNTED_ANNOTATORS:])
