"""Ours: the default grounder looks first. That gives each query a curve, a starting span and candidate windows."""

from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache, cached

from whenabouts.core.protocols import Video
from whenabouts.core.types import Floats, Moment, Request, Span
from whenabouts.encoders.encoder import Encoder
from whenabouts.research.models.edvtg.caption_grounder import CaptionGrounder
from whenabouts.research.models.edvtg.settings import WindowSettings
from whenabouts.search.refining.windows import candidate_windows, mostly_in
from whenabouts.sources.seen.grounder import SimilarityGrounder

_UNPROPOSED = 0.01  # the score of a window in which nothing was proposed
_REMEMBERED_ROWS = 1 << 24


@dataclass(frozen=True)
class Proposals:
    """What the default grounder makes of one query."""

    curve: Floats  # for each row of the track
    cuts: Floats  # for each of its edges
    moments: tuple[Moment, ...]

    def start_in(self, window: Span) -> Moment:
        """The best moment there."""
        return next((one for one in self.moments if mostly_in(one.span, window)), Moment(window, _UNPROPOSED))

    def windows(self, duration: float, settings: WindowSettings) -> list[Span]:
        return candidate_windows(self.moments, duration, settings.seconds, settings.candidates)


class Proposer:
    def __init__(self, encoder: Encoder, whole_frames: bool) -> None:
        """With `whole_frames`, each event is read as a caption, and its ends are not refined."""
        self._grounder = CaptionGrounder(encoder) if whole_frames else SimilarityGrounder(encoder)
        # Training asks the same again in every epoch.
        rows = LRUCache[object, list[Proposals]](
            _REMEMBERED_ROWS, lambda made: sum(len(one.curve) + 256 for one in made)
        )
        self.propose = cached(rows, _cache_key, Lock())(self._propose)

    def _propose(self, video: Video, request: Request) -> list[Proposals]:
        timeline, finder = self._grounder.timeline(video), self._grounder.finder(video)
        return [
            Proposals(finder.curves(query).location, timeline.cuts, answer.moments)
            for query, answer in zip(request.queries, self._grounder.ground(video, request), strict=True)
        ]


def _cache_key(video: Video, request: Request) -> tuple[object, ...]:
    track = video.track()  # two data sets may give one id to different videos
    return (
        video.id,
        track.duration,
        track.vectors[len(track.vectors) // 2, :16].tobytes(),
        request.task,
        request.queries,
    )
