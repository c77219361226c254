"""A trained model in a search. It says where an event is, and the default grounder whether, and how often.

A checkpoint has met only the descriptions that it was trained on, so it would find anything in anything.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whenabouts.combining.nms import nms
from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Answer, Moment, Request
from whenabouts.query.parsing import Query, queries_of
from whenabouts.search.refining.validation import ask


@dataclass(frozen=True)
class TrainedGrounder:
    model: Grounder
    default: Grounder

    def ground(self, video: Video, request: Request) -> list[Answer]:
        usual, own = ask(self.default, video, request), ask(self.model, video, request)
        return [
            replace(found, moments=_placed(found.moments, learnt.moments)) if is_description(query) else found
            for query, found, learnt in zip(queries_of(request), usual, own, strict=True)
        ]

    def improved(self, video: Video, query: Query, found: Sequence[Moment]) -> Sequence[Moment]:
        """`found` are the default grounder's."""
        if not found or found[0].paths:
            return found
        request = Request((query.event,), literal=query.is_literal) if query.is_question else query.request
        return _placed(found, ask(self.model, video, request)[0].moments)


def is_description(query: Query) -> bool:
    """Of one event, or of one with its context. All else needs what only the default grounder knows."""
    has_more = (one.change or one.exclusion or one.styles or one.mentions or one.pick for one in (query, *query.leaves))
    return not (query.needs_all or query.is_chain or query.feedback or any(has_more))


def _placed(found: Sequence[Moment], learnt: Sequence[Moment]) -> tuple[Moment, ...]:
    """The model's best leads. The scores keep their ranks, so as many pass any threshold as did before."""
    if not (found and learnt) or found[0].paths:
        return tuple(found)
    in_order = [replace(one, score=-rank) for rank, one in enumerate([learnt[0], *found])]
    return tuple(replace(one, score=old.score) for one, old in zip(nms(in_order), found, strict=False))
