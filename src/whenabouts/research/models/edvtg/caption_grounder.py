"""The proposals of checkpoints with `proposals: frames`, which have learnt from these very answers."""

from dataclasses import replace

from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Moment, Request, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.temporal import parse
from whenabouts.research.models.edvtg.caption_scores import caption_scores
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.answering import answer_request, proposal_floor
from whenabouts.sources.shots.shot_finder import ShotFinder
from whenabouts.sources.shots.spans import propose
from whenabouts.sources.shots.timeline import Curves
from whenabouts.sources.shots.timelines import Timelines


def _as_captions(sentence: str, literal: bool) -> Query:
    temporal, whole = None if literal else parse(sentence), parse_query(sentence, literal=True)
    events = (parse_query(one, literal=True) for one in (temporal.base, temporal.context)) if temporal else ()
    return replace(whole, temporal=temporal, events=tuple(events))


class CaptionGrounder:
    """Reads each event as a caption of whole frames."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self.timeline = encoder, Timelines(encoder).of

    def ground(self, video: Video, request: Request) -> list[Answer]:
        queries = [_as_captions(one, request.literal) for one in request.queries]
        return answer_request(self.finder(video, proposal_floor(request)), queries, request, video.duration)

    def finder(self, video: Video, floor: float = constants.PROPOSAL_FLOOR) -> ShotFinder:
        return _CaptionFinder(self._encoder, self.timeline(video), floor, refine=False)


class _CaptionFinder(ShotFinder):
    def curves(self, event: str) -> Curves:
        (plain,), both = self._encoder.encode_text([event]), self._encoder.encode_query(event)
        return Curves(self._timeline.curve(plain), self._timeline.curve(both), event)

    def shots(self, curves: Curves, sides: bool = True, against: tuple[str, ...] = ()) -> list[Moment]:
        proposals = propose(self._timeline, curves.location, self._floor, self._refine, sides)
        special = unit(self._encoder.encode_query(curves.event) - self._encoder.background.mean(axis=0))
        return self._ranked(proposals, caption_scores(proposals, self._timeline, curves.presence, special))
