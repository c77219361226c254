"""The proposals of checkpoints with `proposals: frames`, which have learnt from these very answers."""

from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Request
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.query.temporal import parse
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.answering import answer_request, proposal_floor
from whenabouts.sources.shots.shot_finder import ShotFinder
from whenabouts.sources.shots.timelines import Timelines


class CaptionGrounder:
    """Reads each event as a caption of whole frames."""

    def __init__(self, encoder: Encoder, refine: bool = True) -> None:
        """With `refine`, the ends of spans are fitted to the picture."""
        self._encoder, self._refine, self.timeline = encoder, refine, Timelines(encoder).of

    def ground(self, video: Video, request: Request) -> list[Answer]:
        queries = [Query(one, one, False, parse(one), None, None, ()) for one in request.queries]
        return answer_request(self.finder(video, proposal_floor(request)), queries, request, video.duration)

    def finder(self, video: Video, floor: float = constants.PROPOSAL_FLOOR) -> ShotFinder:
        return ShotFinder(self._encoder, self.timeline(video), floor, self._refine)
