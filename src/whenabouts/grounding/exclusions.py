"""Takes out of moments the times at which something unwanted is seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from whenabouts.core.types import Moment, Span
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE

_SHORTEST_SECONDS = 1.0  # of what is left; less is a gap in the evidence


def without(moments: Iterable[Moment], unwanted: Sequence[Moment]) -> list[Moment]:
    """Best first. A moment with nothing left stays as a poor guess, and a doubtful sighting only lowers a score."""
    seen = sorted(one.span for one in unwanted if one.score >= DEFAULT_MIN_SCORE)
    kept = []
    for moment in moments:
        near = [one for one in unwanted if one.span.overlap(moment.span)]
        parts = [part for part in _gaps(moment.span, seen) if part.length >= min(_SHORTEST_SECONDS, moment.span.length)]
        for part in parts:
            doubt = max((one.score * one.span.overlap(part) / part.length for one in near), default=0)
            kept.append(replace(moment, span=part, score=round(moment.score * (1 - doubt), 6)))
        if not parts:
            kept.append(replace(moment, score=round(moment.score * (1 - max(one.score for one in near)) / 2, 6)))
    return sorted(kept, key=lambda moment: -moment.score)


def _gaps(span: Span, taken: Sequence[Span]) -> Iterator[Span]:
    start = span.start
    for other in (one for one in taken if one.overlap(span)):
        if other.start > start:
            yield Span(start, other.start)
        start = max(start, other.end)
    if start < span.end or not span.length:
        yield Span(start, span.end)
