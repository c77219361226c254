"""The default grounder. It needs no training: it reads the curve of a sentence's likeness to each frame."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Floats, Moment, Request, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.confidence import FLOOR, probabilities
from whenabouts.grounding.pairing import place, trust, with_overlapping
from whenabouts.grounding.spans import propose
from whenabouts.grounding.timeline import Timeline
from whenabouts.language.temporal import Relation, parse

_WHILE_MARGIN = 3.0  # logits


class SimilarityGrounder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def ground(self, video: Video, request: Request) -> list[Answer]:
        timeline = self.timeline(video)
        return [Answer(tuple(self._answer(timeline, query))) for query in request.queries]

    def timeline(self, video: Video) -> Timeline:
        track, encoder = video.track(), self._encoder
        if track.vectors.shape[1] != encoder.width:
            raise ModelError(
                f"{video.id} has vectors of {track.vectors.shape[1]} numbers and {encoder.name} makes"
                f" {encoder.width}; name the model that made them with --encoder"
            )
        return Timeline(track, encoder.background, encoder.logit_scale)

    def curves(self, timeline: Timeline, event: str) -> Floats:
        """(2, steps): the evidence that says where the event is, and the evidence that says whether."""
        # A second wording evens out how high a sentence happens to score, but blurs where it peaks.
        plain, wrapped = self._encoder.encode_text([event, f"a video of {event.rstrip('. ')}"])
        return np.stack([timeline.evidence(plain), timeline.evidence(unit(plain + wrapped))])

    def _answer(self, timeline: Timeline, query: str) -> Sequence[Moment]:
        whole = self.curves(timeline, query)
        if not (reading := parse(query)):
            return _moments(timeline, whole)
        base, context = self.curves(timeline, reading.base), self.curves(timeline, reading.context)
        bases, contexts = _moments(timeline, base), _moments(timeline, context)
        if reading.relation is Relation.WHILE:
            if trust(contexts) < 0.5:
                return max(bases, _moments(timeline, whole), key=lambda moments: moments[0].score)
            # The pair is one stretch of time, and cannot be much likelier than the weaker of its two events.
            both = np.minimum(whole, np.minimum(base, context) + _WHILE_MARGIN)
            return with_overlapping(_moments(timeline, both), contexts)

        paired = place(reading.relation, bases, contexts)
        if paired[0].context is None or reading.relation is Relation.THEN:
            # No pair was found, or "then" may join two steps inside one scene: the plain reading gets its chance.
            plain = _moments(timeline, whole)
            if plain[0].score > max(bases[0].score, contexts[0].score):
                return plain
        return paired


def _moments(timeline: Timeline, curves: Floats) -> list[Moment]:
    where, whether = curves
    proposals = propose(timeline, where, FLOOR)
    moments = [
        Moment(timeline.span(proposal.first, proposal.stop), score)
        for proposal, score in zip(proposals, probabilities(proposals, whether, timeline.scenes), strict=True)
    ]
    return sorted(moments, key=lambda moment: (-moment.score, moment.start))
