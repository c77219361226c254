"""The default grounder. It needs no training: it reads the curve of a sentence's likeness to each frame."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Floats, Moment, Request, Span, Task, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.confidence import FLOOR, log_odds, probabilities
from whenabouts.grounding.estimating import best_frames, groundwork_in, notes_of
from whenabouts.grounding.nms import nms
from whenabouts.grounding.skimming import Skim, scanned
from whenabouts.grounding.spans import propose
from whenabouts.grounding.step_alignment import in_order
from whenabouts.grounding.temporal_relations import place, trust, with_overlapping
from whenabouts.grounding.timeline import Evidence, Timeline
from whenabouts.language.temporal import Relation, parse
from whenabouts.library.catalog import Catalog, Outline
from whenabouts.library.library import IndexedVideo

_WHILE_MARGIN = 3.0  # logits
_UNSEEN_CONTEXT = 0.7
_STEP_FLOOR = 0.0  # logits: a step's place in the order can make up for weak evidence


class SimilarityGrounder:
    def __init__(self, encoder: Encoder, rough: bool = False) -> None:
        """With `rough`, the ends of spans are not fitted to the picture."""
        self._encoder, self._rough = encoder, rough
        self._timelines: dict[int, Timeline] = {}  # by track, for as long as that is in use

    def ground(self, video: Video, request: Request) -> list[Answer]:
        timeline = self.timeline(video)
        if request.task in (Task.PARAGRAPH, Task.ARTICLE) and len(request.queries) > 1:
            steps = [self._answer(timeline, query, _STEP_FLOOR) for query in request.queries]
            found = in_order(steps, video.duration, all_shown=request.task is Task.PARAGRAPH)
        else:
            found = [self._answer(timeline, query, FLOOR, request.context) for query in request.queries]
        return [Answer(tuple(moments)) for moments in found]

    def skim_library(self, videos: Sequence[IndexedVideo], query: str, catalog: Catalog) -> Skim:
        # A context can only lower a score.
        events = [query, reading.base] if (reading := parse(query)) else [query]

        def estimate() -> Floats:
            unusual = np.stack([self._sentences(event)[1] for event in events]) - self._encoder.background.mean(axis=0)
            best_of = partial(best_frames, unusual=unusual, logit_scale=self._encoder.logit_scale)
            return scanned(videos, self.outlines(videos, catalog), unusual, best_of)

        def ceiling(video: IndexedVideo) -> float:
            timeline = self.timeline(video, catalog.get(video.track_file))
            if reading and reading.relation is Relation.WHILE:  # its spans are of neither event's own curve
                return log_odds(self._answer(timeline, query, FLOOR)[0].score)
            # No span outranks the one that it was found beside, so the sides need no search.
            bests = (self._moments(timeline, self.evidence(timeline, event), FLOOR, sides=False)[0] for event in events)
            return log_odds(max(best.score for best in bests))

        return Skim(estimate, ceiling)

    def outlines(self, videos: Sequence[IndexedVideo], catalog: Catalog) -> dict[Path, Outline]:
        return catalog.complete(
            {video.track_file: video.track for video in videos},
            lambda track: notes_of(track, self._encoder.background, self._encoder.logit_scale),
        )

    def timeline(self, video: Video, outline: Outline | None = None) -> Timeline:
        track, encoder = video.track(), self._encoder
        if track.vectors.shape[1] != encoder.width:
            raise ModelError(
                f"{video.id} has vectors of {track.vectors.shape[1]} numbers and {encoder.name} makes"
                f" {encoder.width}; name the model that made them with --encoder"
            )
        if not (timeline := self._timelines.get(id(track))):
            known = groundwork_in(outline.notes) if outline and len(outline.notes) == len(track.times) else None
            timeline = self._timelines[id(track)] = Timeline(track, encoder.background, encoder.logit_scale, known)
            weakref.finalize(track, self._timelines.pop, id(track), None)
        return timeline

    def evidence(self, timeline: Timeline, event: str) -> Evidence:
        plain, both = self._sentences(event)
        return Evidence(timeline.curve(plain), timeline.curve(both), both)

    def _sentences(self, event: str) -> tuple[Floats, Floats]:
        # A second wording evens out how high a sentence happens to score, but blurs where it peaks.
        plain, wrapped = self._encoder.encode_text([event, f"a video of {event.rstrip('. ')}"])
        return plain, unit(plain + wrapped)

    def _answer(self, timeline: Timeline, query: str, floor: float, given: Span | None = None) -> list[Moment]:
        whole = self.evidence(timeline, query)
        if not (reading := parse(query)):
            return self._moments(timeline, whole, floor)
        base, context = self.evidence(timeline, reading.base), self.evidence(timeline, reading.context)
        plain, bases, contexts = (self._moments(timeline, one, floor) for one in (whole, base, context))
        contexts = [Moment(given, 1.0)] if given else contexts
        if reading.relation is Relation.WHILE:
            if trust(contexts) < 0.5:
                return max(bases, plain, key=lambda moments: moments[0].score)
            # The pair is one stretch of time, and cannot be much likelier than the weaker of its two events.
            where = np.minimum(whole.where, np.minimum(base.where, context.where) + _WHILE_MARGIN)
            whether = np.minimum(whole.whether, np.minimum(base.whether, context.whether) + _WHILE_MARGIN)
            both = replace(whole, where=where, whether=whether)
            # The second event is often heard rather than seen, so the plain reading's best keeps a share.
            doubted = replace(plain[0], score=_UNSEEN_CONTEXT * plain[0].score)
            return with_overlapping(nms([*self._moments(timeline, both, floor), doubted]), contexts)

        paired = place(reading.relation, bases, contexts)
        # If no pair was found, or "then" joins two steps inside one scene, the plain reading may be the better.
        may_be_plain = paired[0].context is None or reading.relation is Relation.THEN
        return plain if may_be_plain and plain[0].score > max(bases[0].score, contexts[0].score) else paired

    def _moments(self, timeline: Timeline, evidence: Evidence, floor: float, sides: bool = True) -> list[Moment]:
        proposals = propose(timeline, evidence.where, floor, self._rough, sides)
        moments = [
            Moment(timeline.span(proposal.first, proposal.stop), score)
            for proposal, score in zip(proposals, probabilities(proposals, timeline, evidence), strict=True)
        ]
        return sorted(moments, key=lambda moment: (-moment.score, moment.start))
