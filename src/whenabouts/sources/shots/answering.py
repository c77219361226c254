"""Answers a sentence, or a list of them, from the moments of its events in the picture."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from whenabouts.combining.chains import chained
from whenabouts.combining.nms import nms
from whenabouts.combining.step_alignment import in_order
from whenabouts.combining.temporal_relations import related, trust, with_overlapping
from whenabouts.core.types import Answer, Moment, Request, Span, Task
from whenabouts.query.parsing import Query
from whenabouts.query.temporal import Relation
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.shot_finder import ShotFinder


def proposal_floor(request: Request) -> float:
    return constants.STEP_FLOOR if _is_list(request) else constants.PROPOSAL_FLOOR


def answer_request(finder: ShotFinder, queries: Sequence[Query], request: Request, duration: float) -> list[Answer]:
    found = [answer(finder, query, None if _is_list(request) else request.context) for query in queries]
    if _is_list(request):
        found = in_order(found, duration, all_shown=request.task is Task.PARAGRAPH)
    return [Answer(tuple(moments)) for moments in found]


def answer(finder: ShotFinder, query: Query, given: Span | None = None) -> list[Moment]:
    """`given` is where the context is, if that is known."""
    if (given and len(query.events) == 2) or not (query.is_chain or query.pick):
        return _simple(finder, query, given)
    found = list(chained(query, partial(_simple, finder)))
    if query.temporal and not (query.is_strict or query.pick) and _is_one_scene(finder, query, found):
        return finder.moments(query)
    return found


def _simple(finder: ShotFinder, query: Query, given: Span | None = None) -> list[Moment]:
    if not (temporal := query.temporal):
        return finder.moments(query)
    main, context = query.events
    bases, contexts = finder.moments(main), [Moment(given, 1.0)] if given else finder.moments(context)
    if temporal.relation is Relation.WHILE and finder.is_caption(main) and finder.is_caption(context):
        return _at_once(finder, (query.event, temporal.base, temporal.context), bases, contexts)
    paired = related(query, bases, contexts)
    is_plain = temporal.relation is not Relation.WHILE and _is_one_scene(finder, query, paired, bases, contexts)
    return finder.moments(query) if is_plain else paired


def _is_one_scene(finder: ShotFinder, query: Query, paired: list[Moment], *found: list[Moment]) -> bool:
    """If no pair was found, or "then" joins two steps inside one scene, the whole sentence may fit better."""
    assert query.temporal
    if not finder.is_caption(query) or (
        paired[0].context and query.temporal.relation in (Relation.BEFORE, Relation.AFTER)
    ):
        return False
    return finder.best_score(query) > max([one[0].score for one in found] or map(finder.best_score, query.leaves))


def _is_list(request: Request) -> bool:
    return request.task in (Task.PARAGRAPH, Task.ARTICLE) and len(request.queries) > 1


def _at_once(finder: ShotFinder, events: Sequence[str], bases: list[Moment], contexts: list[Moment]) -> list[Moment]:
    whole, base, context = map(finder.curves, events)
    plain = finder.shots(whole)
    if trust(contexts) < 0.5:
        return max(bases, plain, key=lambda moments: moments[0].score)
    # The pair is one stretch of time, and cannot be much likelier than the weaker of its two events.
    location = np.minimum(whole.location, np.minimum(base.location, context.location) + constants.WHILE_MARGIN)
    presence = np.minimum(whole.presence, np.minimum(base.presence, context.presence) + constants.WHILE_MARGIN)
    both = replace(whole, location=location, presence=presence)
    # The second event is often heard rather than seen, so the whole sentence's best keeps a share.
    doubted = replace(plain[0], score=constants.UNSEEN_CONTEXT * plain[0].score)
    return with_overlapping(nms([*finder.shots(both), doubted]), contexts)
