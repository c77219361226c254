"""MLLC's rule without training: a moment scores as its best pair with a context moment does."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from whenabouts.combining import constants
from whenabouts.combining.nms import nms, overlaps_with
from whenabouts.core.types import Moment, Span
from whenabouts.query.parsing import Query
from whenabouts.query.temporal import Relation, TemporalQuery


@dataclass(frozen=True)
class _Pair:
    base: Moment
    part: Span  # of the base, on the right side of the context
    context: Moment

    @property
    def gap(self) -> float:
        return max(self.part.start - self.context.end, self.context.start - self.part.end, 0)

    @property
    def nearness(self) -> float:
        return constants.NEAR_SECONDS / (constants.NEAR_SECONDS + self.gap)


def trust(contexts: Sequence[Moment]) -> float:
    """How far the context may overrule the base. Sharper than its score, so that a doubtful one only breaks ties."""
    found, even = contexts[0].score, constants.HALF_TRUSTED_CONTEXT
    return (found * (1 - even)) ** 2 / ((found * (1 - even)) ** 2 + (even * (1 - found)) ** 2)


def related(query: Query, bases: Sequence[Moment], *contexts: Sequence[Moment]) -> list[Moment]:
    """Rescores the moments of a query's first event by where those of the others lie. All come best first."""
    assert query.temporal
    relation, around = query.temporal.relation, _windows(*contexts) if query.temporal.closing else contexts[0]
    if not (bases and around and around[0].score):
        return (
            [replace(one, score=constants.UNSUPPORTED_SHARE * one.score) for one in bases]
            if query.is_strict
            else [*bases]
        )
    if relation in (Relation.WHILE, Relation.BETWEEN):
        return _during(bases, around, query)
    is_one_scene = bases[0].span.iou(around[0].span) > constants.SAME_EVENT_IOU and _stands_alone(bases)
    if is_one_scene and not query.is_strict:  # described twice, as in "a dog runs after a ball"
        return list(bases)
    return _placed(query.temporal, bases, around, query)


def _placed(link: TemporalQuery, bases: Sequence[Moment], contexts: Sequence[Moment], query: Query) -> list[Moment]:
    pairs, is_then = _best_pairs(link, bases, contexts), link.relation is Relation.THEN
    # Nearness chooses among the bases of one context. It does not count against the one that is chosen.
    chosen = {pair.context.span: pair for pair in sorted(pairs, key=lambda pair: pair.base.score * pair.nearness)}
    weight, full = _weight(contexts, query)
    moments = []
    for pair in pairs:
        nearness = min(1, pair.nearness / chosen[pair.context.span].nearness)
        nearness += (1 - nearness) * constants.FARTHEST_SHARE * query.is_strict
        score = pair.base.score * (1 - weight + weight * nearness * pair.context.score / full)
        if query.is_strict or pair.context.score >= (
            constants.JOINED_CONTEXT if is_then else constants.REPORTED_CONTEXT
        ):
            span = pair.part.hull(pair.context.span) if is_then else pair.part
            moments.append(replace(pair.base, span=span, score=score, context=pair.context.span))
        else:
            moments.append(replace(pair.base, score=score))
    return nms([*moments, *(replace(base, score=base.score * (1 - weight)) for base in bases)])


def _weight(contexts: Sequence[Moment], query: Query) -> tuple[float, float]:
    """How far the contexts decide, and the score from which one counts in full."""
    if query.is_strict:
        # A description says that its context is there, so a fainter one will do than for a question.
        least = constants.DEFAULT_MIN_SCORE if query.is_question else constants.REPORTED_CONTEXT
        return 1 - constants.UNSUPPORTED_SHARE, max(contexts[0].score, least)
    return trust(contexts), contexts[0].score


def _best_pairs(link: TemporalQuery, bases: Sequence[Moment], contexts: Sequence[Moment]) -> list[_Pair]:
    """For each base that has a context on the right side, the likeliest and nearest one."""
    usable, tried, pairs = sorted(_usable(contexts), key=_middle), constants.CONTEXTS_TRIED, []
    least, most = link.gap or (0, constants.THEN_SECONDS if link.relation is Relation.THEN else inf)
    for base in bases:
        earlier, later = (bisect(usable, base.span.middle + side * least, key=_middle) for side in (-1, 1))
        nearby = usable[max(0, earlier - tried) : earlier] if link.relation in (Relation.AFTER, Relation.NEAR) else []
        if link.relation is Relation.UNTIL:
            nearby = usable[(at := bisect(usable, base.start, key=_middle)) : at + tried]
        elif link.relation is not Relation.AFTER:
            nearby += usable[later : later + tried]
        options = [_Pair(base, part, one) for one in nearby if (part := _part(link.relation, base.span, one.span))]
        if options := [pair for pair in options if least <= pair.gap <= most and not _is_itself(pair)]:
            pairs.append(max(options, key=lambda pair: pair.context.score * pair.nearness))
    return pairs


def _usable(contexts: Sequence[Moment]) -> list[Moment]:
    return [one for one in contexts if one.score >= constants.WEAKEST_CONTEXT * contexts[0].score]


def _is_itself(pair: _Pair) -> bool:
    return pair.base.span == pair.context.span and pair.base.paths == pair.context.paths


def _windows(openings: Sequence[Moment], closings: Sequence[Moment]) -> list[Moment]:
    """From each of the first to the next of the second, if that is not far less likely than a later one."""
    ends, windows = sorted(_usable(closings), key=_middle), []
    for one in _usable(openings):
        at, surest = bisect(ends, _middle(one), key=_middle), 0.0
        for end in ends[at : at + constants.CONTEXTS_TRIED]:
            if end.start > one.end and constants.RECURRENCE_SHARE * end.score > surest:
                windows.append(
                    Moment(Span(one.end, end.start), min(one.score / openings[0].score, end.score / closings[0].score))
                )
                surest = end.score
    full = min(openings[0].score, closings[0].score) if windows else 0
    return sorted((replace(one, score=one.score * full) for one in windows), key=lambda one: -one.score)


def _during(bases: Sequence[Moment], contexts: Sequence[Moment], query: Query) -> list[Moment]:
    """The parts of the base moments that a context overlaps. The others keep a share as far as it is doubtful."""
    weight, full = _weight(contexts, query)
    usable = (
        _usable(contexts) if query.is_strict else [one for one in contexts if one.score >= constants.JOINED_CONTEXT]
    )
    overlaps, lengths = overlaps_with(usable), np.array([one.span.length for one in usable])
    shared = [
        replace(
            base,
            span=Span(max(base.start, one.start), min(base.end, one.end)),
            context=one.span,
            score=base.score * (1 - weight + weight * one.score / full if query.is_strict else 1),
        )
        for base in bases
        for at in np.flatnonzero(overlaps(base.span) >= np.maximum(np.minimum(base.span.length, lengths) / 2, 1e-9))
        if (one := usable[at])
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


def _part(relation: Relation, base: Span, context: Span) -> Span | None:
    """The base without its overlap with the context, if that leaves a fair part of it."""
    if relation is Relation.NEAR:
        return base
    if relation is Relation.UNTIL:
        return Span(base.start, min(base.end, context.start)) if base.start < context.start else None
    if base.middle < context.middle:
        part = Span(base.start, min(base.end, context.start))
    else:
        part = Span(max(base.start, context.end), base.end)
    return part if part.length > base.length / 3 else None


def _middle(moment: Moment) -> float:
    return moment.span.middle
