"""Chooses the videos to ground, by a best-first search on their bounds."""

import heapq
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from whenabouts.combining.fusion import fused_bound
from whenabouts.core.errors import VideoError
from whenabouts.core.types import Moment
from whenabouts.sources.bounds import Bounds

_SURE = 0.5


def ground_best(
    bounds: Sequence[Bounds],
    ground: Callable[[int], Sequence[Moment]],
    top: int,
    min_score: float,
    by_moments: bool = False,
) -> dict[int, Sequence[Moment]]:
    """The moments of the videos that were grounded, by their places. Among them are the `top` best videos.

    `by_moments`, it may stop once it has twice `top` moments, since two chunks can share each.
    Of those that score under `min_score`, only the best is sure to be there.
    """
    scores = np.array([one.estimates for one in bounds])  # (sources, videos)
    is_estimate = scores > 0  # a source with nothing to say needs no closer look
    queue = [(-score, at) for at, score in enumerate(fused_bound(scores).tolist())]
    heapq.heapify(queue)
    grounded: dict[int, Sequence[Moment]] = {}
    leaders: list[tuple[float, int]] = []  # in the queue's order: by score, and then by place
    moments: list[tuple[float, int]] = []
    while queue:
        negated, at = heapq.heappop(queue)
        is_outranked = any(
            len(some) == most and (negated, at) > some[-1] for some, most in ((leaders, top), (moments, 2 * top))
        )
        if is_outranked or (leaders and -negated < min(min_score, -leaders[0][0])):
            break
        if is_estimate[:, at].any():
            source = int(np.argmax(scores[:, at] * is_estimate[:, at]))
            is_estimate[source, at] = False
            with suppress(VideoError):  # grounding it reports that
                scores[source, at] = bounds[source].upper_bound(at)
            heapq.heappush(queue, (-float(fused_bound(scores[:, at])), at))
        else:
            grounded[at] = ground(at)
            leaders = sorted([*leaders, *((-best.score, at) for best in grounded[at][:1])])[:top]
            moments = sorted([*moments, *((-one.score, at) for one in grounded[at] if by_moments)])[: 2 * top]
    return grounded


def ground_in_order(
    bounds: Sequence[Bounds],
    ground: Callable[[int], Sequence[Moment]],
    times: Sequence[tuple[Any, Any]],
    from_the_end: bool,
    needed: int,
    min_score: float,
) -> dict[int, Sequence[Moment]]:
    """From the first video or the last, until so many sure moments are found. `times` has each one's start and end."""
    scores = fused_bound(np.array([one.estimates for one in bounds]))
    ends = [one[::-1] if from_the_end else one for one in times]
    grounded: dict[int, Sequence[Moment]] = {}
    reach, sure = None, 0
    for at in sorted(np.flatnonzero(scores >= min_score).tolist(), key=lambda at: ends[at][0], reverse=from_the_end):
        near, far = ends[at]
        if sure >= 2 * needed and (near < reach if from_the_end else near > reach):  # two may share each moment
            break
        grounded[at] = ground(at)
        if sure < 2 * needed:
            reach = (min if from_the_end else max)(far, reach or far)
            sure += sum(one.score >= max(_SURE, min_score) for one in grounded[at])
    return grounded
