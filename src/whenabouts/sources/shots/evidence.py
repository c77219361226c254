"""The evidence of the picture, from the default grounder."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Box, Floats, Moment, Request
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.query.subjects import is_category
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.shots.camera.constants import SURE_ABSENCE
from whenabouts.sources.shots.camera.occurrences import surest_category
from whenabouts.sources.shots.confidence import log_odds
from whenabouts.sources.shots.grounder import SimilarityGrounder
from whenabouts.sources.shots.prefilter.frame_scores import best_frames
from whenabouts.sources.shots.prefilter.scan import scan
from whenabouts.sources.shots.prefilter.summary import VideoSummary, summaries_of
from whenabouts.store.catalog import Catalog
from whenabouts.store.indexed_video import IndexedVideo

_CALIBRATION_VIDEOS = 40


class PictureEvidence:
    def __init__(self, load_encoder: Callable[[], Encoder], catalog: Catalog) -> None:
        """The encoder is loaded only if this source is asked, which `eval` does not do for another model."""
        self._load_encoder, self._catalog = load_encoder, catalog

    @cached_property
    def grounder(self) -> SimilarityGrounder:
        return SimilarityGrounder(self._load_encoder())

    def ground(self, video: Video, request: Request) -> list[Answer]:
        return self.grounder.ground(video, request)

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        return self.grounder.moments(video, query, region)

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self.summaries(videos)

    def summaries(self, videos: Sequence[IndexedVideo]) -> list[VideoSummary | None]:
        return summaries_of(videos, self.grounder.encoder, self._catalog)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        summaries = self.summaries(videos) if is_large(videos) else []

        @cache
        def upper_bound(at: int) -> float:
            stats = summary.frame_stats() if summaries and (summary := summaries[at]) else None
            return self.grounder.upper_bound(videos[at], query, stats)

        main = query.main  # a context can only lower a score
        if not summaries:
            return Bounds(np.ones(len(videos)), upper_bound)
        # No scan can tell of these, but most videos reach the highest score that there is, which ends the search.
        if main.exclusion and not main.exclusion.wanted:
            return Bounds(np.full(len(videos), SURE_ABSENCE), upper_bound)
        if is_category(main.change.state if main.change and (query.is_question or main.change.is_bare) else main.event):
            return Bounds(np.full(len(videos), surest_category()), upper_bound)
        events = {query.event, main.event, *([main.change.state] if main.change else [])}
        encoder = self.grounder.encoder
        sentences = np.stack(
            list(map(encoder.encode_query, [main.exclusion.wanted] if main.exclusion else sorted(events)))
        )
        sentences -= encoder.background.mean(axis=0)
        # Whole frames say too little of what a fixed camera saw, so each of those is looked at.
        scanned = [None if video.has_foreground else one for video, one in zip(videos, summaries, strict=True)]
        rough = scan(scanned, sentences, partial(best_frames, sentences=sentences, logit_scale=encoder.logit_scale))
        return Bounds(calibrated(rough, upper_bound), upper_bound)


def calibrated(rough: Floats, upper_bound: Callable[[int], float]) -> Floats:
    """From a scan's log odds to estimates. They are raised by the most that the scan fell short on its best videos."""
    shortfalls = []
    for at in [at for at in np.argsort(-rough, kind="stable") if np.isfinite(rough[at])][:_CALIBRATION_VIDEOS]:
        with suppress(VideoError):
            shortfalls.append(log_odds(upper_bound(int(at))) - rough[at])
    return np.asarray(1 / (1 + np.exp(-(rough + max(shortfalls, default=0)))))
