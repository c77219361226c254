"""Joins the moments of any sources. Where they overlap, the surest gives the ends, and either may be right.

A moment that would not be shown by itself is no reason for a match, and adds nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.nms import nms
from whenabouts.core.types import Floats, Moment

T = TypeVar("T", float, Floats)


def fuse(sources: Sequence[Sequence[Moment]]) -> tuple[Moment, ...]:
    """Each source's moments come best first. On equal scores, the later source wins."""
    sources = [moments for moments in sources if moments]
    if len(sources) == 1:
        return tuple(sources[0])
    order = list(dict.fromkeys(name for moments in sources for one in moments for name in one.sources))
    supported = (
        _supported(moment, [*sources[:at], *sources[at + 1 :]], order)
        for at in reversed(range(len(sources)))
        for moment in sources[at]
    )
    return tuple(nms(supported))


def fused_bound(scores: Floats) -> Floats:
    """(sources, ...) to (...): the score if the sources' moments all overlap, which is the most that it can be."""
    *weaker, best = np.sort(scores, axis=0)
    for score in weaker:
        best = np.where(score >= DEFAULT_MIN_SCORE, np.round(_either(best, score), 6), best)
    return np.asarray(best)


def _supported(moment: Moment, others: Sequence[Sequence[Moment]], order: Sequence[str]) -> Moment:
    own = moment.score
    for moments in others:
        other = next((one for one in moments if one.span.overlap(moment.span)), None)
        if other and DEFAULT_MIN_SCORE <= other.score <= own:
            moment = replace(
                moment,
                score=round(_either(moment.score, other.score), 6),
                words=moment.words or other.words,
                written=moment.written or other.written,
                box=moment.box or other.box,
                paths=moment.paths or other.paths,
                sources=tuple(one for one in order if one in moment.sources + other.sources),
                details=tuple((dict(other.details) | dict(moment.details)).items()),
            )
    return moment


def _either(one: T, other: T) -> T:
    return 1 - (1 - one) * (1 - other)
