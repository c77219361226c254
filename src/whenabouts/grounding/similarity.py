"""The default grounder. It needs no training: it reads the curve of a sentence's similarity to each frame."""

import weakref
from dataclasses import replace

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Floats, Moment, Request, Span, Task, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding import constants
from whenabouts.grounding.confidence import probabilities
from whenabouts.grounding.nms import nms
from whenabouts.grounding.spans import propose
from whenabouts.grounding.step_alignment import in_order
from whenabouts.grounding.temporal_relations import place, trust, with_overlapping
from whenabouts.grounding.timeline import Curves, FrameStats, Timeline
from whenabouts.language.query import Query, parse_query
from whenabouts.language.temporal import Relation


class SimilarityGrounder:
    def __init__(self, encoder: Encoder, refine: bool = True) -> None:
        """With `refine`, the ends of spans are fitted to the picture."""
        self.encoder, self._refine = encoder, refine
        self._timelines: dict[int, Timeline] = {}  # by track, for as long as that is in use

    def ground(self, video: Video, request: Request) -> list[Answer]:
        timeline, queries = self.timeline(video), list(map(parse_query, request.queries))
        if request.task in (Task.PARAGRAPH, Task.ARTICLE) and len(queries) > 1:
            steps = [self._answer(timeline, query, constants.STEP_FLOOR) for query in queries]
            found = in_order(steps, video.duration, all_shown=request.task is Task.PARAGRAPH)
        else:
            found = [self._answer(timeline, query, constants.PROPOSAL_FLOOR, request.context) for query in queries]
        return [Answer(tuple(moments)) for moments in found]

    def upper_bound(self, timeline: Timeline, query: Query) -> float:
        """No moment scores more. This is several times quicker than finding them all."""

        def best(event: str) -> float:
            return self._best_score(timeline, self.curves(timeline, event), constants.PROPOSAL_FLOOR)

        if not query.temporal:
            return best(query.text)
        if query.temporal.relation is Relation.WHILE:  # its spans are of neither event's own curve
            return self._answer(timeline, query, constants.PROPOSAL_FLOOR)[0].score
        # A context can only lower the base's score, and the whole sentence counts only if it beats both its events.
        whole, base = best(query.text), best(query.temporal.base)
        return whole if whole > base and whole > best(query.temporal.context) else base

    def timeline(self, video: Video, stats: FrameStats | None = None) -> Timeline:
        track, encoder = video.track(), self.encoder
        if track.vectors.shape[1] != encoder.width:
            raise ModelError(
                f"{video.id} has vectors of {track.vectors.shape[1]} numbers and {encoder.name} makes"
                f" {encoder.width}; name the model that made them with --encoder"
            )
        if not (timeline := self._timelines.get(id(track))):
            stats = stats if stats and len(stats.cuts) == len(track.times) else None  # or the track was just replaced
            timeline = self._timelines[id(track)] = Timeline(track, encoder.background, encoder.logit_scale, stats)
            weakref.finalize(track, self._timelines.pop, id(track), None)
        return timeline

    def curves(self, timeline: Timeline, event: str) -> Curves:
        plain, both = self.sentence_vectors(event)
        return Curves(timeline.curve(plain), timeline.curve(both), both)

    def sentence_vectors(self, event: str) -> tuple[Floats, Floats]:
        """Alone, and with a second wording. That evens out how high a sentence scores, but blurs where it peaks."""
        plain, wrapped = self.encoder.encode_text([event, f"a video of {event.rstrip('. ')}"])
        return plain, unit(plain + wrapped)

    def _answer(self, timeline: Timeline, query: Query, floor: float, given: Span | None = None) -> list[Moment]:
        whole = self.curves(timeline, query.text)
        if not (temporal := query.temporal):
            return self._moments(timeline, whole, floor)
        base, context = self.curves(timeline, temporal.base), self.curves(timeline, temporal.context)
        bases = self._moments(timeline, base, floor)
        contexts = [Moment(given, 1.0)] if given else self._moments(timeline, context, floor)
        if temporal.relation is Relation.WHILE:
            plain = self._moments(timeline, whole, floor)
            if trust(contexts) < 0.5:
                return max(bases, plain, key=lambda moments: moments[0].score)
            # The pair is one stretch of time, and cannot be much likelier than the weaker of its two events.
            location = np.minimum(whole.location, np.minimum(base.location, context.location) + constants.WHILE_MARGIN)
            presence = np.minimum(whole.presence, np.minimum(base.presence, context.presence) + constants.WHILE_MARGIN)
            both = replace(whole, location=location, presence=presence)
            # The second event is often heard rather than seen, so the whole sentence's best keeps a share.
            doubted = replace(plain[0], score=constants.UNSEEN_CONTEXT * plain[0].score)
            return with_overlapping(nms([*self._moments(timeline, both, floor), doubted]), contexts)

        paired = place(temporal.relation, bases, contexts)
        # If no pair was found, or "then" joins two steps inside one scene, the whole sentence may be the better.
        may_be_plain = paired[0].context is None or temporal.relation is Relation.THEN
        if may_be_plain and self._best_score(timeline, whole, floor) > max(bases[0].score, contexts[0].score):
            return self._moments(timeline, whole, floor)
        return paired

    def _best_score(self, timeline: Timeline, curves: Curves, floor: float) -> float:
        """No span outranks the one that it was found beside, so those need not be looked for."""
        return self._moments(timeline, curves, floor, sides=False)[0].score

    def _moments(self, timeline: Timeline, curves: Curves, floor: float, sides: bool = True) -> list[Moment]:
        proposals = propose(timeline, curves.location, floor, self._refine, sides)
        moments = [
            Moment(timeline.span(proposal.first, proposal.stop), score)
            for proposal, score in zip(proposals, probabilities(proposals, timeline, curves), strict=True)
        ]
        return sorted(moments, key=lambda moment: (-moment.score, moment.start))
