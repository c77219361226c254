"""Takes out of moments the times at which something unwanted is seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.nms import overlaps_with
from whenabouts.core.types import Moment, Span

_SHORTEST_SECONDS = 1.0  # of what is left; less is a gap in the evidence


def without(moments: Iterable[Moment], unwanted: Sequence[Moment]) -> list[Moment]:
    """X and not Y, best first. Where Y is likelier than not, its time is cut out; elsewhere it lowers the chance."""
    seen = sorted(one.span for one in unwanted if one.score >= 0.5)
    overlaps, scores = overlaps_with(unwanted), np.array([one.score for one in unwanted])
    kept = []
    for moment in moments:
        parts = [
            part for part in gaps_in(moment.span, seen) if part.length >= min(_SHORTEST_SECONDS, moment.span.length)
        ]
        for part in parts:
            doubt = (scores * overlaps(part)).max(initial=0) / max(part.length, 1e-3)
            kept.append(replace(moment, span=part, score=round(float(moment.score * (1 - doubt)), 6)))
        if not parts:  # it stays as a guess, under the threshold
            doubt = scores[overlaps(moment.span) > 0].max()
            kept.append(replace(moment, score=round(float(moment.score * (1 - doubt) * 2 * DEFAULT_MIN_SCORE), 6)))
    return sorted(kept, key=lambda moment: -moment.score)


def gaps_in(span: Span, taken: Sequence[Span]) -> Iterator[Span]:
    start = span.start
    for other in (one for one in taken if one.overlap(span)):
        if other.start > start:
            yield Span(start, other.start)
        start = max(start, other.end)
    if start < span.end or not span.length:
        yield Span(start, span.end)
