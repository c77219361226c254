"""Blind answers, which know only a video's length. A method has shown nothing until it beats them."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from whenabouts.core.errors import InputError
from whenabouts.core.types import Answer, Moment, Span
from whenabouts.research.datasets.dataset import Dataset, Row

Baseline = Callable[[Row], Answer | None]  # None if it needs the video's length, and that is unknown

_GRID = 50  # the prior's ends lie on fiftieths of the video
_PRIOR_SPANS = 10
_DISTINCT_IOU = 0.5


def blind_baselines(dataset: Dataset, training: Dataset | None) -> dict[str, Baseline]:
    if candidates := dataset.rows[0].candidates:
        rankings = {"whole video": sorted(candidates, key=lambda span: -span.length)}
        if training:
            votes = Counter(vote for row in training.rows for vote in row.target.votes or row.target.spans)
            rankings["frequency prior"] = sorted(candidates, key=lambda span: -votes[span])
        return {name: _fixed(_ranked(spans)) for name, spans in rankings.items()}

    # Annotators favour beginnings, in Charades-STA most of all.
    fractions = {"whole video": [Span(0, 1)], "first 45%": [Span(0, 0.45)]}
    if training:
        fractions["frequency prior"] = _likeliest_fractions(training)
    return {name: _stretched(spans) for name, spans in fractions.items()}


def _ranked(spans: Sequence[Span]) -> Answer:
    return Answer(tuple(Moment(span, 1 / rank) for rank, span in enumerate(spans, 1)))


def _fixed(answer: Answer) -> Baseline:
    return lambda row: answer


def _stretched(fractions: Sequence[Span]) -> Baseline:
    def guess(row: Row) -> Answer | None:
        length = row.duration
        return _ranked([Span(span.start * length, span.end * length) for span in fractions]) if length else None

    return guess


def _likeliest_fractions(training: Dataset) -> list[Span]:
    """The stretches of a video that overlap the training spans most, each unlike those before it."""
    counts = Counter(
        Span(round(_GRID * span.start / row.duration) / _GRID, round(_GRID * span.end / row.duration) / _GRID)
        for row in training.rows
        for span in row.target.spans
        if row.duration
    )
    if not counts:
        raise InputError(
            f"the frequency prior needs the lengths of the videos in {training.path}, and it gives none;"
            " name their folder with --videos or --features"
        )
    starts, ends = np.array([(span.start, span.end) for span in counts]).T
    first, last = (edge[:, None] / _GRID for edge in np.triu_indices(_GRID + 1, 1))
    overlaps = np.maximum(np.minimum(last, ends) - np.maximum(first, starts), 0)
    mean_ious = overlaps / (np.maximum(last, ends) - np.minimum(first, starts)) @ list(counts.values())

    chosen: list[Span] = []
    for at in np.argsort(-mean_ious, kind="stable"):
        span = Span(first[at].item(), last[at].item())
        if len(chosen) < _PRIOR_SPANS and all(span.iou(other) < _DISTINCT_IOU for other in chosen):
            chosen.append(span)
    return chosen
