"""The evidence of the picture, from the default grounder."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cache, partial

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.odds import log_odds
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Box, Moment, Request
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.query.subjects import is_category
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.shots.camera.constants import SURE_ABSENCE
from whenabouts.sources.shots.camera.occurrences import surest_category
from whenabouts.sources.shots.grounder import SimilarityGrounder
from whenabouts.sources.shots.prefilter.frame_scores import best_frames, scanned_vectors
from whenabouts.sources.shots.prefilter.scan import scan
from whenabouts.sources.shots.prefilter.summary import VideoSummary, summaries_of
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought, described
from whenabouts.store.catalog import Catalog
from whenabouts.store.indexed_video import IndexedVideo

_CHECKED_VIDEOS = 200
_SAMPLED_VIDEOS = 1000  # so many tell what a library is like


class PictureEvidence:
    def __init__(self, load_encoder: Callable[[], Encoder], catalog: Catalog) -> None:
        """The encoder is loaded only if this source is asked, which `eval` does not do for another model."""
        self._grounder, self._catalog = cache(lambda: SimilarityGrounder(load_encoder())), catalog
        self.searched: Searched | None = None
        self._known: tuple[Sequence[IndexedVideo], list[VideoSummary | None]] | None = None

    @property
    def grounder(self) -> SimilarityGrounder:
        return self._grounder()

    def among(self, videos: Sequence[IndexedVideo]) -> "PictureEvidence":
        """One whose scores are for a search of all these."""
        if len(videos) == 1 or not (read := list(filter(None, summaries := self.summaries(videos)))):
            return self
        some, bound = read[:: -(-len(read) // _SAMPLED_VIDEOS)], copy(self)
        means = np.frombuffer(b"".join([one.mean for one in some]), np.float32).reshape(len(some), -1)
        searched = Searched.of(means, (one.frame_stats().scenes for one in some), [one.duration for one in some])
        bound.searched, bound._known = replace(searched, seconds=sum(one.duration for one in read)), (videos, summaries)
        return bound

    def ground(self, video: Video, request: Request) -> list[Answer]:
        return self.grounder.ground(video, request)

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        return self.grounder.moments(video, query, region, self.searched)

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self.summaries(videos)

    def summaries(self, videos: Sequence[IndexedVideo]) -> list[VideoSummary | None]:
        if self._known and self._known[0] == videos:
            return self._known[1]
        return summaries_of(videos, self.grounder.encoder, self._catalog)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        summaries = self.summaries(videos) if is_large(videos) else []

        @cache
        def upper_bound(at: int) -> float:
            stats = summary.frame_stats() if summaries and (summary := summaries[at]) else None
            return self.grounder.upper_bound(videos[at], query, stats, self.searched)

        main = query.main  # a context can only lower a score
        if not summaries:
            return Bounds(np.ones(len(videos)), upper_bound)
        # No scan can tell of these, but most videos reach the highest score that there is, which ends the search.
        if main.exclusion and not main.exclusion.wanted:
            return Bounds(np.full(len(videos), SURE_ABSENCE), upper_bound)
        if is_category(main.change.state if main.change and (query.is_question or main.change.is_bare) else main.event):
            return Bounds(np.full(len(videos), surest_category()), upper_bound)
        events = {query.event, main.event, *([main.change.state] if main.change else [])}
        events = {main.exclusion.wanted} if main.exclusion else events
        # Whole frames say too little of what a fixed camera saw, so each of those is looked at.
        scanned = [None if video.has_foreground else one for video, one in zip(videos, summaries, strict=True)]
        return self.scanned([described(one, self.grounder.encoder) for one in sorted(events)], scanned, upper_bound)

    def scanned(
        self, sought: Sequence[Sought], summaries: Sequence[VideoSummary | None], upper_bound: Callable[[int], float]
    ) -> Bounds:
        """A scan's log odds are raised by the most that they fell short on its best videos."""
        encoder, searched = self.grounder.encoder, self.searched
        if not searched:
            return Bounds(np.ones(len(summaries)), upper_bound)
        score = partial(best_frames, sought=sought, searched=searched, encoder=encoder)
        rough, shortfalls = scan(summaries, scanned_vectors(sought, encoder), score), []
        for at in [at for at in np.argsort(-rough, kind="stable") if np.isfinite(rough[at])][:_CHECKED_VIDEOS]:
            with suppress(VideoError):
                shortfalls.append(log_odds(upper_bound(int(at))) - rough[at])
        return Bounds(np.asarray(1 / (1 + np.exp(-(rough + max(shortfalls, default=0))))), upper_bound)
