"""The default grounder. It needs no training: it reads how well a sentence fits each frame, and what moves in it."""

import weakref
from dataclasses import replace

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Box, Moment, Request, Span, Task
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding import constants
from whenabouts.grounding.camera.footage import Footage
from whenabouts.grounding.events import EventFinder
from whenabouts.grounding.nms import nms
from whenabouts.grounding.shots import ShotFinder
from whenabouts.grounding.step_alignment import in_order
from whenabouts.grounding.temporal_relations import during, place, trust, with_overlapping
from whenabouts.grounding.timeline import FrameStats, Timeline
from whenabouts.language.query import Query, parse_query
from whenabouts.language.temporal import Relation, TemporalQuery, parse


class CaptionGrounder:
    """Reads each event as a caption of whole frames. ED-VTG's checkpoints have learnt from its answers, so it stays."""

    def __init__(self, encoder: Encoder, refine: bool = True) -> None:
        """With `refine`, the ends of spans are fitted to the picture."""
        self.encoder, self._refine = encoder, refine
        self._timelines: dict[int, Timeline] = {}  # by track, for as long as that is in use

    def ground(self, video: Video, request: Request) -> list[Answer]:
        queries = list(map(self._parse, request.queries))
        is_list = request.task in (Task.PARAGRAPH, Task.ARTICLE) and len(queries) > 1
        finder = self.finder(video, constants.STEP_FLOOR if is_list else constants.PROPOSAL_FLOOR, request.region)
        found = [_answer(finder, query, None if is_list else request.context) for query in queries]
        if is_list:
            found = in_order(found, video.duration, all_shown=request.task is Task.PARAGRAPH)
        return [Answer(tuple(moments)) for moments in found]

    def finder(self, video: Video, floor: float = constants.PROPOSAL_FLOOR, region: Box | None = None) -> ShotFinder:
        return ShotFinder(self.encoder, self.timeline(video), floor, self._refine)

    def _parse(self, sentence: str) -> Query:
        return Query(sentence, sentence, False, parse(sentence), None, None, ())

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


class SimilarityGrounder(CaptionGrounder):
    """Also reads questions, changes and exclusions, and looks at what moves before a fixed camera."""

    def upper_bound(self, video: Video, query: Query, stats: FrameStats | None = None) -> float:
        """No moment scores more. In edited video, this is several times quicker than finding them all."""
        self.timeline(video, stats)
        finder = self.finder(video)
        if not query.temporal:
            return finder.best_score(query.event, query.is_question)
        if query.temporal.relation is Relation.WHILE:  # its spans are of neither event's own curve
            return _answer(finder, query)[0].score
        # A context can only lower the base's score, and the whole sentence counts only if it beats both its events.
        whole, base = finder.best_score(query.event), finder.best_score(query.temporal.base, query.is_question)
        return whole if whole > base and whole > finder.best_score(query.temporal.context) else base

    def finder(self, video: Video, floor: float = constants.PROPOSAL_FLOOR, region: Box | None = None) -> EventFinder:
        timeline, track = self.timeline(video), video.track()
        footage = Footage(track, track.foreground, self.encoder, region) if track.foreground else None
        return EventFinder(self.encoder, timeline, floor, self._refine, footage)

    def _parse(self, sentence: str) -> Query:
        return parse_query(sentence)


def _answer(finder: ShotFinder, query: Query, given: Span | None = None) -> list[Moment]:
    if not (temporal := query.temporal):
        return finder.moments(query.event, query.is_question)
    bases = finder.moments(temporal.base, query.is_question)
    contexts = [Moment(given, 1.0)] if given else finder.moments(temporal.context)
    if temporal.relation is Relation.WHILE:
        return _at_once(finder, query.event, temporal, bases, contexts)

    paired = place(temporal.relation, bases, contexts)
    # If no pair was found, or "then" joins two steps inside one scene, the whole sentence may be the better.
    may_be_plain = finder.is_caption(query.event) and (paired[0].context is None or temporal.relation is Relation.THEN)
    if may_be_plain and finder.best_score(query.event) > max(bases[0].score, contexts[0].score):
        return finder.moments(query.event)
    return paired


def _at_once(
    finder: ShotFinder, event: str, temporal: TemporalQuery, bases: list[Moment], contexts: list[Moment]
) -> list[Moment]:
    if not (finder.is_caption(temporal.base) and finder.is_caption(temporal.context)):
        return during(bases, contexts)
    whole, base, context = map(finder.curves, (event, temporal.base, temporal.context))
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
