"""MLLC's rule without training: a moment scores as its best pair with a context moment does."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace

from whenabouts.core.types import Moment, Span
from whenabouts.language.temporal import Relation

_NEAR_SECONDS = 10.0  # a pair this far apart counts half as much as one that touches
_NEIGHBOURS = 8  # contexts tried for each base, which keeps the cost linear
_WEAKEST_CONTEXT = 0.2  # of the best context's score
_SAME_IOU = 0.5
_REPORTED_CONTEXT = 0.15


def trust(contexts: Sequence[Moment]) -> float:
    """How far the context may overrule the base. Sharper than its score, so that a doubtful one only breaks ties."""
    found = contexts[0].score
    return found**2 / (found**2 + (1 - found) ** 2)


def place(relation: Relation, bases: Sequence[Moment], contexts: Sequence[Moment]) -> list[Moment]:
    """Rescore the base moments by where the contexts lie. Both come best first."""
    if bases[0].span.iou(contexts[0].span) > _SAME_IOU and _stands_alone(bases):
        return list(bases)  # one scene described twice, as in "a dog runs after a ball"

    best = contexts[0].score
    usable = sorted((moment for moment in contexts if moment.score >= _WEAKEST_CONTEXT * best), key=_middle)
    middles = [_middle(moment) for moment in usable]
    pairs = []  # (base, the part of it on the right side, context, nearness)
    for base in bases:
        at = bisect(middles, _middle(base))
        nearby = usable[max(0, at - _NEIGHBOURS) : at] if relation is Relation.AFTER else usable[at : at + _NEIGHBOURS]
        for context in nearby:
            if part := _beside(base.span, context.span):
                gap = part.hull(context.span).length - part.length - context.span.length
                pairs.append((base, part, context, _NEAR_SECONDS / (_NEAR_SECONDS + gap)))

    # Nearness chooses among the bases of a context. It does not count against the one that is chosen.
    chosen: dict[Moment, float] = {}
    for _, _, context, nearness in sorted(pairs, key=lambda pair: pair[0].score * pair[3]):
        chosen[context] = nearness
    weight, moments = trust(contexts), []
    for base, part, context, nearness in sorted(pairs, key=lambda pair: -pair[2].score * pair[3]):
        fit = context.score / best * min(1, nearness / chosen[context])
        score = base.score * (1 - weight + weight * fit)
        if context.score < _REPORTED_CONTEXT:
            moments.append(replace(base, score=score))
        else:
            span = part.hull(context.span) if relation is Relation.THEN else part
            moments.append(Moment(span, score, context.span))
    return disjoint([*moments, *(replace(base, score=base.score * (1 - weight)) for base in bases)])


def with_overlapping(moments: Sequence[Moment], contexts: Sequence[Moment]) -> list[Moment]:
    """Give each moment the context that it overlaps most."""
    ordered = sorted(context.span for context in contexts)
    placed = []
    for moment in moments:
        at = bisect(ordered, Span(moment.end, moment.end))
        span = max(ordered[max(0, at - _NEIGHBOURS) : at], key=moment.span.overlap, default=None)
        placed.append(replace(moment, context=span if span and span.overlap(moment.span) else None))
    return placed


def disjoint(moments: Iterable[Moment]) -> list[Moment]:
    """Best first, without those that overlap a better one."""
    kept: list[Moment] = []
    taken: list[Span] = []
    for moment in sorted(moments, key=lambda moment: -moment.score):
        at = bisect(taken, moment.span)
        if not any(span.overlap(moment.span) for span in taken[max(0, at - 1) : at + 1]):
            taken.insert(at, moment.span)
            kept.append(moment)
    return kept


def _stands_alone(moments: Sequence[Moment]) -> bool:
    return len(moments) == 1 or moments[1].score < moments[0].score / 2


def _beside(base: Span, context: Span) -> Span | None:
    """The base without its overlap with the context, if that leaves a fair part of it."""
    if base.start + base.end < context.start + context.end:
        part = Span(base.start, min(base.end, context.start))
    else:
        part = Span(max(base.start, context.end), base.end)
    return part if part.length > base.length / 3 else None


def _middle(moment: Moment) -> float:
    return (moment.start + moment.end) / 2
