"""The default grounder. It needs no training: it reads how well a sentence fits each frame, and what moves in it."""

import weakref

from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Box, Moment, Request, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query, queries_of
from whenabouts.query.temporal import Relation
from whenabouts.sources.objects.finder import ObjectFinder
from whenabouts.sources.objects.watched import Watched
from whenabouts.sources.seen.event_finder import EventFinder
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.answering import answer, answer_request, proposal_floor
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.shot_finder import ShotFinder
from whenabouts.sources.shots.timeline import FrameStats
from whenabouts.sources.shots.timelines import Timelines

OWN_SCENES = 16  # so many may all be of one camera


class SimilarityGrounder:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.timeline = encoder, Timelines(encoder).of
        self._watched: dict[int, Watched] = {}

    def ground(self, video: Video, request: Request) -> list[Answer]:
        finder = self.finder(video, proposal_floor(request), request.region)
        return answer_request(finder, queries_of(request), request, video.duration)

    def moments(
        self, video: Video, query: Query, region: Box | None = None, searched: Searched | None = None
    ) -> list[Moment]:
        return answer(self.finder(video, region=region, searched=searched), query)

    def upper_bound(self, video: Video, query: Query, stats: FrameStats | None, searched: Searched | None) -> float:
        """No moment scores more. In edited video, this is several times quicker than finding them all.

        A video has `stats` in a large library, whose search goes by estimates. There it may fall short after verdicts.
        """
        self.timeline(video, stats)
        finder = self.finder(video, searched=searched)
        if not (query.temporal or query.pick):
            return finder.best_score(query) if stats is None else finder.likely_best_score(query)
        # The spans of "while" are of neither event's own curve.
        if not query.temporal or query.is_chain or query.temporal.relation is Relation.WHILE:
            return answer(finder, query)[0].score
        # A context can only lower the base's score, and the whole sentence counts only if it beats both its events.
        whole, base = finder.best_score(query), finder.best_score(query.main)
        return whole if whole > base and whole > finder.best_score(query.events[1]) else base

    def finder(
        self,
        video: Video,
        floor: float = constants.PROPOSAL_FLOOR,
        region: Box | None = None,
        searched: Searched | None = None,
    ) -> EventFinder:
        timeline, track = self.timeline(video), video.track()
        searched = searched or Searched.alone(timeline)
        objects = None
        if track.objects:
            scenes = searched.scenes / max(timeline.scenes, OWN_SCENES)
            objects = ObjectFinder(self.watched(track), region, searched.seconds / 3600, scenes)
        return EventFinder(self.encoder, timeline, floor, searched, objects)

    def watched(self, track: Track) -> Watched:
        """It is kept for as long as the track is in use."""
        if not (watched := self._watched.get(id(track))):
            watched = self._watched[id(track)] = Watched(track, self.encoder)
            weakref.finalize(track, self._watched.pop, id(track), None)
        return watched

    def shot_finder(self, video: Video, searched: Searched | None) -> ShotFinder:
        return ShotFinder(self.encoder, self.timeline(video), constants.PROPOSAL_FLOOR, searched=searched)
