"""The MLLC paper's analyses: scores by temporal word, and how much hangs on finding the context."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Answer, Span, Task
from whenabouts.query.temporal import Relation, parse
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Answers, Scorecard, Scorer, first_span
from whenabouts.research.evaluation.statistics import Statistic, among, difference, percent

_FOUND_IOU = 0.5  # where there are no candidates to match exactly
_PLAIN = "plain"

Masks = dict[str, NDArray[np.bool_]]


@dataclass(frozen=True)
class ContextRuns:
    """Answers by query id, to the two data sets below."""

    given: Mapping[str, Answer]
    fragments: Mapping[str, Answer]


def with_context_given(dataset: Dataset) -> Dataset:
    rows = (replace(row, task=Task.QUERY, given=row.target.context) for row in dataset.rows if row.target.context)
    return replace(dataset, rows=tuple(rows))


def context_fragments(dataset: Dataset) -> Dataset:
    """Each context, asked for by its own part of the sentence."""
    rows = (replace(row, task=Task.QUERY, query=text) for row in dataset.rows if (text := _fragment(row)))
    return replace(dataset, rows=tuple(rows))


def relation_masks(rows: Sequence[Row]) -> Masks:
    words = np.array(list(map(_relation, rows)))
    return {str(word): words == word for word in Relation if word in words}


def by_relation(card: Scorecard, masks: Masks) -> Scorecard:
    """For labels whose own metric does not tell the words apart."""
    if not masks or any(section[0] == "metrics_by_type" for section in card):
        return {}
    masks = {_PLAIN: ~np.any(list(masks.values()), axis=0)} | masks
    return {("metrics_by_type", word): _only(card[MAIN], mask) for word, mask in masks.items()}


def analyse(rows: Sequence[Row], answers: Answers, masks: Masks, score: Scorer, runs: ContextRuns | None) -> Scorecard:
    has_context = np.array([row.target.context is not None for row in rows])
    masks, card = {word: mask & has_context for word, mask in masks.items()}, Scorecard()

    def add(name: str, figures: dict[str, Statistic], where: NDArray[np.bool_]) -> None:
        card.update({(f"metrics_{name}", word): _only(figures, mask & where) for word, mask in masks.items()})

    if not masks:
        return card
    chosen = [one.moments[0].context if one and one.moments else None for one in answers]
    if any(chosen):
        add("context_from_sentence", _finding(rows, chosen)[0], has_context)  # table 7
    if runs:
        was_asked = np.array([row.target.id in runs.fragments for row in rows])
        figures, was_found = _finding(rows, [first_span(runs.fragments.get(row.target.id)) for row in rows])
        add("context_from_fragment", figures, was_asked)  # table 7
        add("context_given", score(rows, [runs.given.get(row.target.id) for row in rows])[MAIN], has_context)  # table 6
        gains = {name: difference(among(one, was_found), one) for name, one in score(rows, answers)[MAIN].items()}
        add("gain_where_context_found", gains, was_asked)  # table 5
    return card


def _finding(rows: Sequence[Row], spans: Sequence[Span | None]) -> tuple[dict[str, Statistic], NDArray[np.bool_]]:
    pairs = zip(rows, spans, strict=True)
    ious = np.array([span.iou(row.target.context) if span and row.target.context else 0.0 for row, span in pairs])
    name, least = ("R@1", 1.0) if rows[0].candidates else (f"R1@{_FOUND_IOU}", _FOUND_IOU)
    return {name: percent(ious >= least), "mIoU": percent(ious)}, ious >= least


def _only(figures: dict[str, Statistic], mask: NDArray[np.bool_]) -> dict[str, Statistic]:
    return {name: among(one, mask) for name, one in figures.items() if name.startswith(("R", "mIoU"))}


def _relation(row: Row) -> str:
    if row.target.category in list(Relation):
        return row.target.category
    reading = parse(row.query) if row.target.context else None
    return reading.relation if reading else ""


def _fragment(row: Row) -> str | None:
    if not row.target.context:
        return None
    reading = parse(row.query)
    # Either part of a "then" may be its context, and only the label knows which.
    if (
        reading
        and reading.relation == _relation(row)
        and not (reading.relation is Relation.THEN and row.target.context_query)
    ):
        return reading.context
    return row.target.context_query
