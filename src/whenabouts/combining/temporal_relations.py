"""MLLC's rule without training: a moment scores as its best pair with a context moment does."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from whenabouts.combining import constants
from whenabouts.combining.nms import nms
from whenabouts.core.types import Moment, Span
from whenabouts.query.temporal import Relation


@dataclass(frozen=True)
class _Pair:
    base: Moment
    part: Span  # of the base, on the right side of the context
    context: Moment

    @property
    def gap(self) -> float:
        return max(self.part.start - self.context.end, self.context.start - self.part.end)

    @property
    def nearness(self) -> float:
        return constants.NEAR_SECONDS / (constants.NEAR_SECONDS + self.gap)


def trust(contexts: Sequence[Moment]) -> float:
    """How far the context may overrule the base. Sharper than its score, so that a doubtful one only breaks ties."""
    found, even = contexts[0].score, constants.HALF_TRUSTED_CONTEXT
    return (found * (1 - even)) ** 2 / ((found * (1 - even)) ** 2 + (even * (1 - found)) ** 2)


def place(relation: Relation, bases: Sequence[Moment], contexts: Sequence[Moment]) -> list[Moment]:
    """Rescore the base moments by where the contexts lie. Both come best first."""
    if bases[0].span.iou(contexts[0].span) > constants.SAME_EVENT_IOU and _stands_alone(bases):
        return list(bases)  # one scene described twice, as in "a dog runs after a ball"

    pairs = _best_pairs(relation, bases, contexts)
    # Nearness chooses among the bases of one context. It does not count against the one that is chosen.
    chosen = {pair.context: pair for pair in sorted(pairs, key=lambda pair: pair.base.score * pair.nearness)}
    weight = trust(contexts)
    moments = []
    for pair in pairs:
        fit = pair.context.score / contexts[0].score * min(1, pair.nearness / chosen[pair.context].nearness)
        span = pair.part.hull(pair.context.span) if relation is Relation.THEN else pair.part
        score = pair.base.score * (1 - weight + weight * fit)
        if pair.context.score >= (
            constants.JOINED_CONTEXT if relation is Relation.THEN else constants.REPORTED_CONTEXT
        ):
            moments.append(replace(pair.base, span=span, score=score, context=pair.context.span))
        else:
            moments.append(replace(pair.base, score=score))
    return nms([*moments, *(replace(base, score=base.score * (1 - weight)) for base in bases)])


def _best_pairs(relation: Relation, bases: Sequence[Moment], contexts: Sequence[Moment]) -> list[_Pair]:
    """For each base that has a context on the right side, the likeliest and nearest one."""
    usable = sorted(
        (one for one in contexts if one.score >= constants.WEAKEST_CONTEXT * contexts[0].score), key=_middle
    )
    pairs = []
    for base in bases:
        at = bisect(usable, _middle(base), key=_middle)
        nearby = (
            usable[max(0, at - constants.CONTEXTS_TRIED) : at]
            if relation is Relation.AFTER
            else usable[at : at + constants.CONTEXTS_TRIED]
        )
        options = [_Pair(base, part, one) for one in nearby if (part := _beside(base.span, one.span))]
        if relation is Relation.THEN:
            options = [pair for pair in options if pair.gap <= constants.THEN_SECONDS]
        if options:
            pairs.append(max(options, key=lambda pair: pair.context.score * pair.nearness))
    return pairs


def during(bases: Sequence[Moment], contexts: Sequence[Moment]) -> list[Moment]:
    """The parts of the base moments that a context overlaps. The others keep a share as far as it is doubtful."""
    weight, usable = trust(contexts), [one for one in contexts if one.score >= constants.JOINED_CONTEXT]
    shared = [
        replace(base, span=Span(max(base.start, one.start), min(base.end, one.end)), context=one.span)
        for base in bases
        for one in usable
        if one.span.overlap(base.span) >= min(base.span.length, one.span.length) / 2
    ]
    return nms([*shared, *(replace(base, score=base.score * (1 - weight)) for base in bases)])


def with_overlapping(moments: Sequence[Moment], contexts: Sequence[Moment]) -> list[Moment]:
    """Give each moment the context that it overlaps most."""
    ordered = sorted(context.span for context in contexts)
    placed = []
    for moment in moments:
        at = bisect(ordered, Span(moment.end, moment.end))
        span = max(ordered[max(0, at - constants.CONTEXTS_TRIED) : at], key=moment.span.overlap, default=None)
        placed.append(replace(moment, context=span if span and span.overlap(moment.span) else None))
    return placed


def _stands_alone(moments: Sequence[Moment]) -> bool:
    return len(moments) == 1 or moments[1].score < moments[0].score / 2


def _beside(base: Span, context: Span) -> Span | None:
    """The base without its overlap with the context, if that leaves a fair part of it."""
    if base.middle < context.middle:
        part = Span(base.start, min(base.end, context.start))
    else:
        part = Span(max(base.start, context.end), base.end)
    return part if part.length > base.length / 3 else None


def _middle(moment: Moment) -> float:
    return moment.span.middle
