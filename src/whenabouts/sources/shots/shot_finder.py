"""Finds an event from whole frames, with the sentence read as a caption."""

from collections.abc import Sequence

from whenabouts.core.types import Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.sources.shots import measures
from whenabouts.sources.shots.scorer import fitted_scorer
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought, described
from whenabouts.sources.shots.spans import Proposal, propose
from whenabouts.sources.shots.timeline import Curves, Timeline


class ShotFinder:
    """Moments come best first, and there is always one."""

    def __init__(
        self, encoder: Encoder, timeline: Timeline, floor: float, refine: bool = True, searched: Searched | None = None
    ) -> None:
        """`floor` and `refine` are as in `propose`. With no `searched`, this video is all that is."""
        self._encoder, self._timeline, self._floor, self._refine = encoder, timeline, floor, refine
        self._searched = searched or Searched.alone(timeline)

    def moments(self, query: Query) -> list[Moment]:
        return self.shots(self.curves(query.event), against=query.against)

    def best_score(self, query: Query) -> float:
        """No span outranks the one that it was found beside, so those need not be looked for."""
        return self.shots(self.curves(query.event), sides=False)[0].score

    def is_caption(self, query: Query) -> bool:
        """Whether its moments come from its `curves` alone."""
        return True

    def curves(self, event: str) -> Curves:
        curve = described(event, self._encoder).curve(self._timeline)
        return Curves(curve, curve, event)

    def shots(self, curves: Curves, sides: bool = True, against: tuple[str, ...] = ()) -> list[Moment]:
        return self._scored(described(curves.event, self._encoder, against), curves, sides)

    def like(self, picture: Sought, sides: bool = True) -> list[Moment]:
        curve = picture.curve(self._timeline)
        return self._scored(picture, Curves(curve, curve, ""), sides)

    def _scored(self, sought: Sought, curves: Curves, sides: bool) -> list[Moment]:
        timeline, encoder = self._timeline, self._encoder
        proposals = propose(timeline, curves.location, self._floor, self._refine, sides)
        spans = [(one.first, one.stop) for one in proposals]
        own = measures.of_spans(spans, timeline, curves.presence, sought, encoder)
        shared = measures.of_search(timeline.mean_frame, self._searched, sought, encoder)
        return self._ranked(proposals, fitted_scorer().chances(own | shared, sought.form, self._searched).tolist())

    def _ranked(self, proposals: Sequence[Proposal], scores: list[float]) -> list[Moment]:
        for at, proposal in enumerate(proposals):
            if proposal.parent is not None and scores[at] > scores[proposal.parent]:
                scores[at] = 0.999 * scores[proposal.parent]
        spans = (self._timeline.span(one.first, one.stop) for one in proposals)
        return sorted(map(Moment, spans, scores), key=lambda moment: (-moment.score, moment.start))
