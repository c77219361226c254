"""Finds one event in one video: something that is in view, a change, or the absence of something."""

from whenabouts.core.types import Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.camera import constants
from whenabouts.grounding.camera.changes import changes
from whenabouts.grounding.camera.description import describe
from whenabouts.grounding.camera.footage import Footage
from whenabouts.grounding.camera.occurrences import Evidence
from whenabouts.grounding.camera.scene import as_place, of_the_scene
from whenabouts.grounding.changes import CHANGE_SECONDS, changes_of
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE, probabilities
from whenabouts.grounding.exclusions import without
from whenabouts.grounding.nms import nms
from whenabouts.grounding.spans import propose
from whenabouts.grounding.timeline import Curves, Timeline
from whenabouts.language.changes import Change
from whenabouts.language.exclusions import Exclusion
from whenabouts.language.query import parse_query
from whenabouts.language.subjects import category

_NO_EVIDENCE = 1e-6
_BRIEF_SECONDS = 3 * CHANGE_SECONDS


class EventFinder:
    """Moments come best first, and there is always one."""

    def __init__(
        self, encoder: Encoder, timeline: Timeline, footage: Footage | None, floor: float, refine: bool
    ) -> None:
        """`floor` and `refine` are as in `propose`."""
        self._encoder, self._timeline, self.footage, self._floor, self._refine = (
            encoder,
            timeline,
            footage,
            floor,
            refine,
        )
        self._whole = timeline.span(0, len(timeline.lengths))

    def moments(self, event: str, is_asked: bool = False) -> list[Moment]:
        """`is_asked` if a question asks when it happens. Otherwise, in edited video, it may be a shot's caption."""
        query = parse_query(event)
        if query.exclusion:
            found = self._excluding(query.exclusion)
        elif query.change and (self.footage or is_asked or query.change.is_bare):
            found = self._changes(event, query.change)
        else:
            found = self._in_view(event)
        return found or [Moment(self._whole, _NO_EVIDENCE)]

    def best_score(self, event: str, is_asked: bool = False) -> float:
        query = parse_query(event)
        if self.footage or query.exclusion or query.change:
            return self.moments(event, is_asked)[0].score
        # No span outranks the one that it was found beside, so those need not be looked for.
        return self.shots(self.curves(event), sides=False)[0].score

    def curves(self, event: str) -> Curves:
        (plain,), both = self._encoder.encode_text([event]), self._encoder.encode_query(event)
        return Curves(self._timeline.curve(plain), self._timeline.curve(both), both)

    def shots(self, curves: Curves, sides: bool = True) -> list[Moment]:
        """From whole frames alone."""
        proposals = propose(self._timeline, curves.location, self._floor, self._refine, sides)
        moments = [
            Moment(self._timeline.span(proposal.first, proposal.stop), score)
            for proposal, score in zip(proposals, probabilities(proposals, self._timeline, curves), strict=True)
        ]
        return sorted(moments, key=lambda moment: (-moment.score, moment.start))

    def _in_view(self, event: str) -> list[Moment]:
        if not (footage := self.footage):
            return self.shots(self.curves(event))
        description = describe(event, self._encoder)
        passing = [one.moment for one in Evidence(footage, description).occurrences()]
        lasting = of_the_scene(self.shots(self.curves(event)), footage, description) if footage.is_whole else ()
        return nms([*passing, *lasting])

    def _changes(self, event: str, change: Change) -> list[Moment]:
        if not self.footage:
            # If the camera moves, there is no telling what rests.
            return (
                self._in_view(event)
                if change.kind.is_of_rest
                else nms(changes_of(self._in_view(change.state), change.kind, self._whole.end))
            )
        found = nms(changes(Evidence(self.footage, describe(change.state, self._encoder)), change.kind))
        if change.kind.is_of_rest and not (found and found[0].score >= DEFAULT_MIN_SCORE):
            # The thing may be too small to have a region of its own, while the act is plain to see.
            found = nms([*found, *(one for one in self._in_view(event) if one.span.length <= _BRIEF_SECONDS)])
        return found

    def _excluding(self, exclusion: Exclusion) -> list[Moment]:
        if not exclusion.wanted:
            wanted = [Moment(self._whole, constants.SURE_ABSENCE)]
        elif self.footage and not category(exclusion.wanted):
            wanted = nms(as_place(self.footage, describe(exclusion.wanted, self._encoder)))
        else:
            wanted = self._in_view(exclusion.wanted)
        return without(wanted, [moment for one in exclusion.unwanted for moment in self._in_view(one)])
