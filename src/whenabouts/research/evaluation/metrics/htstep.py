"""HT-Step's article mAP. Officially a span may match the segment of any step, so the stricter figure is given too."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Floats, Span
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.metrics.precision import average_precision, match
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Answers, Scorecard
from whenabouts.research.evaluation.statistics import Statistic, mean_of

_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)
_SAME_SECONDS = 0.001


def score(rows: Sequence[Row], answers: Answers) -> Scorecard:
    truths = [_distinct(row.target.spans) for row in rows]
    seen_steps = {_step(row) for row, spans in zip(rows, truths, strict=True) if spans}
    activities: defaultdict[str, list[int]] = defaultdict(list)
    for at, row in enumerate(rows):
        if _step(row) in seen_steps:
            activities[row.target.category].append(at)

    card: Scorecard = {}
    for section, pools in (
        (MAIN, [row.video for row in rows]),
        (("metrics_steps_must_match",), [row.target.id for row in rows]),
    ):
        by_activity = [_activity(members, pools, truths, answers) for members in activities.values()]
        means = {f"mAP@{least}": mean_of([one[at] for one in by_activity]) for at, least in enumerate(_THRESHOLDS)}
        card[section] = {**means, "mAP@[0.3-0.7]": mean_of(list(means.values()))}
    return card


def _activity(members: list[int], pools: list[str], truths: list[list[Span]], answers: Answers) -> list[Statistic]:
    """Its AP at each threshold. A prediction may match any truth in its row's pool."""
    predicted = [(at, moment) for at in members if (answer := answers[at]) for moment in answer.moments]
    predicted.sort(key=lambda pair: -pair[1].score)
    pooled: defaultdict[str, list[Span]] = defaultdict(list)
    ranks: defaultdict[str, list[int]] = defaultdict(list)
    for at in members:
        pooled[pools[at]] += truths[at]
    for rank, (at, _) in enumerate(predicted):
        ranks[pools[at]].append(rank)

    hits = np.zeros((len(_THRESHOLDS), len(predicted)), dtype=bool)
    for pool, of_pool in ranks.items():
        hits[:, of_pool] = match([predicted[rank][1].span for rank in of_pool], pooled[pool], _THRESHOLDS)
    owners, counts = [at for at, _ in predicted], np.array([len(truths[at]) for at in members])

    def at_threshold(found: NDArray[np.bool_]) -> Statistic:
        def statistic(weights: Floats) -> Floats:
            return 100 * average_precision(found, weights[:, members] @ counts, weights[:, owners])

        return statistic

    return list(map(at_threshold, hits))


def _step(row: Row) -> str:
    return row.target.id.rpartition("_")[2]


def _distinct(spans: Sequence[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in spans:
        repeats = any(max(abs(span.start - one.start), abs(span.end - one.end)) <= _SAME_SECONDS for one in kept)
        if span.length >= _SAME_SECONDS and not repeats:
            kept.append(span)
    return kept
