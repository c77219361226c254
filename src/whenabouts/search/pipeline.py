"""The one path from a sentence to its moments. The commands, the Python API, the server and `eval` all take it."""

import heapq
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from whenabouts.core.errors import VideoError
from whenabouts.core.protocols import Grounder, HasShortlist, Shortlist, Video
from whenabouts.core.types import Answer, Match, Moment, Request
from whenabouts.grounding.confidence import threshold
from whenabouts.grounding.validation import ask
from whenabouts.language.query import parse_query
from whenabouts.library.library import IndexedVideo
from whenabouts.search.evidence import EvidenceSource, is_large
from whenabouts.search.fusion import fuse
from whenabouts.search.selection import ground_best

log = logging.getLogger(__name__)

_LARGE_LIBRARY_SHORTLIST = 40  # videos, for a model that states no shortlist

Found = dict[int, Sequence[Moment]]  # by the video's place


@dataclass(frozen=True)
class Results:
    matches: list[Match]  # best first
    best_guess: Match | None  # only if there is no match
    min_score: float


class Pipeline:
    def __init__(
        self, picture: EvidenceSource, others: Sequence[EvidenceSource] = (), refiners: Sequence[Grounder] = ()
    ) -> None:
        """Each of the `refiners` looks at the best videos so far, and its moments replace those of `picture`."""
        self._picture, self._others, self._refiners = picture, others, refiners

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        for source in (self._picture, *self._others):
            source.prepare(videos)

    def search(
        self,
        sentence: str,
        videos: Sequence[IndexedVideo],
        top: int,
        min_score: float | None,
        on_error: Callable[[VideoError], None],
    ) -> Results:
        """Without `min_score`, it rises with the hours searched. Equal scores keep the order of the videos."""
        query = parse_query(sentence)
        min_score = threshold(sum(video.duration for video in videos)) if min_score is None else min_score
        shortlists = [_shortlist(refiner, videos, top) for refiner in self._refiners]

        def ground(at: int, grounder: Grounder = self._picture) -> Sequence[Moment]:
            try:
                return self._fused(grounder, videos[at], query.request)[0].moments
            except VideoError as error:  # such as an offline video, for a grounder that looks at pictures
                on_error(error)
                return ()

        found: Found
        if shortlists and shortlists[0].videos >= len(videos):
            found = dict.fromkeys(range(len(videos)), ())  # all will be refined, so there is nothing to choose
        else:
            bounds = [source.bounds(query, videos) for source in (self._picture, *self._others)]
            wanted = max([top, *(one.videos for one in shortlists)])
            found = ground_best(bounds, ground, wanted, 0 if shortlists else min_score)  # refining may raise any score

        for refiner, shortlist in zip(self._refiners, shortlists, strict=True):
            if shortlist.videos < len(videos):
                log.info("Looking closely at the likeliest %d of %d videos.", shortlist.videos, len(videos))
            kept = found if shortlist.keeps_rest else {}
            found = kept | {at: moments for at in _best(found, shortlist.videos) if (moments := ground(at, refiner))}
        return _ranked(found, videos, sentence, top, min_score)

    def ground(self, video: Video, request: Request) -> list[Answer]:
        """In one video there is nothing to select or rank. This makes a pipeline a `Grounder`."""
        return self._fused(self.picture_grounder, video, request)

    @property
    def picture_grounder(self) -> Grounder:
        """The one that has the last word on the picture."""
        return self._refiners[-1] if self._refiners else self._picture

    def _fused(self, picture: Grounder, video: Video, request: Request) -> list[Answer]:
        seen, others = ask(picture, video, request), [source.ground(video, request) for source in self._others]
        return [
            replace(answer, moments=fuse([answer.moments, *(other.moments for other in rest)]))
            for answer, *rest in zip(seen, *others, strict=True)
        ]


def as_match(video: IndexedVideo, query: str, moment: Moment) -> Match:
    where: dict[str, Any] = {"video": video.path, "video_duration": video.duration, "offline": video.offline}
    return Match(**vars(moment), **where, query=query, approximate=True)


def _shortlist(refiner: Grounder, videos: Sequence[IndexedVideo], top: int) -> Shortlist:
    if isinstance(refiner, HasShortlist):
        return refiner.shortlist
    return Shortlist(max(_LARGE_LIBRARY_SHORTLIST, top) if is_large(videos) else len(videos), keeps_rest=False)


def _best(found: Found, count: int) -> list[int]:
    return sorted(heapq.nlargest(count, sorted(found), key=lambda at: found[at][0].score if found[at] else 0))


def _ranked(found: Found, videos: Sequence[IndexedVideo], sentence: str, top: int, min_score: float) -> Results:
    moments = ((videos[at], moment) for at in sorted(found) for moment in found[at])
    best = [
        as_match(video, sentence, one) for video, one in heapq.nlargest(top, moments, key=lambda pair: pair[1].score)
    ]
    matches = [match for match in best if match.score >= min_score]
    return Results(matches, best[0] if best and not matches else None, min_score)
