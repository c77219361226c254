"""What every scorer takes and gives."""

from collections.abc import Callable, Sequence

from whenabouts.core.types import Answer, Span
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.statistics import Statistic

Section = tuple[str, ...]  # its place in `eval --json`
Scorecard = dict[Section, dict[str, Statistic]]
Answers = Sequence[Answer | None]  # one for each row; None where the prediction is missing
Scorer = Callable[[Sequence[Row], Answers], Scorecard]

MAIN: Section = ("metrics",)


def first_span(answer: Answer | None) -> Span | None:
    return answer.moments[0].span if answer and answer.moments else None


def best_iou(answer: Answer | None, truths: Sequence[Span]) -> float:
    """Of the first span, with the true span that suits it best."""
    span = first_span(answer)
    return max((span.iou(truth) for truth in truths), default=0.0) if span else 0.0
