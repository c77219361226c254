"""Finds an event from whole frames, with the sentence read as a caption."""

from whenabouts.core.types import Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.sources.shots.confidence import probabilities
from whenabouts.sources.shots.spans import propose
from whenabouts.sources.shots.timeline import Curves, Timeline


class ShotFinder:
    """Moments come best first, and there is always one."""

    def __init__(self, encoder: Encoder, timeline: Timeline, floor: float, refine: bool) -> None:
        """`floor` and `refine` are as in `propose`."""
        self._encoder, self._timeline, self._floor, self._refine = encoder, timeline, floor, refine

    def moments(self, query: Query, is_asked: bool = False) -> list[Moment]:
        return self.shots(self.curves(query.event))

    def best_score(self, query: Query, is_asked: bool = False) -> float:
        """No span outranks the one that it was found beside, so those need not be looked for."""
        return self.shots(self.curves(query.event), sides=False)[0].score

    def is_caption(self, query: Query) -> bool:
        """Whether its moments come from its `curves` alone."""
        return True

    def curves(self, event: str) -> Curves:
        (plain,), both = self._encoder.encode_text([event]), self._encoder.encode_query(event)
        return Curves(self._timeline.curve(plain), self._timeline.curve(both), both)

    def shots(self, curves: Curves, sides: bool = True) -> list[Moment]:
        proposals = propose(self._timeline, curves.location, self._floor, self._refine, sides)
        moments = [
            Moment(self._timeline.span(proposal.first, proposal.stop), score)
            for proposal, score in zip(proposals, probabilities(proposals, self._timeline, curves), strict=True)
        ]
        return sorted(moments, key=lambda moment: (-moment.score, moment.start))
