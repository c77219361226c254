"""Search by picture: finds the stretches whose frames look like a given one."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Floats, Moment, Request
from whenabouts.grounding.confidence import log_odds, probability
from whenabouts.grounding.similarity import SimilarityGrounder
from whenabouts.grounding.skimming import Skim, scanned
from whenabouts.grounding.spans import propose
from whenabouts.library.catalog import Catalog
from whenabouts.library.library import IndexedVideo

_LOGITS = 50.0  # for a cosine of 1: this puts the contrast between scenes where a sentence's is
_EVEN_COSINE, _PER_COSINE = 0.72, 20.0  # with the default encoder, few unrelated scenes reach that
_WEAKEST_COSINE = 0.6


class LikenessGrounder:
    def __init__(self, vector: Floats, timelines: SimilarityGrounder) -> None:
        self._vector, self._timelines = vector, timelines

    def ground(self, video: Video, request: Request) -> list[Answer]:
        timeline, cosines = self._timelines.timeline(video), (video.track().vectors @ self._vector).astype(np.float64)
        moments = [
            Moment(timeline.span(one.first, one.stop), _score(cosines[one.first : one.stop].max()))
            for one in propose(timeline, _LOGITS * cosines, _LOGITS * _WEAKEST_COSINE)
        ]
        return [Answer(tuple(sorted(moments, key=lambda moment: -moment.score)))] * len(request.queries)

    def skim_library(self, videos: Sequence[IndexedVideo], query: str, catalog: Catalog) -> Skim:
        def estimate() -> Floats:
            outlines = self._timelines.outlines(videos, catalog)
            cosines = scanned(videos, outlines, self._vector[None], lambda batch: batch.highest(batch.products[0]))
            return _PER_COSINE * (cosines - _EVEN_COSINE)

        def ceiling(video: IndexedVideo) -> float:
            return log_odds(_score((video.track().vectors @ self._vector).max()))

        return Skim(estimate, ceiling)


def _score(cosine: float) -> float:
    return round(probability(_PER_COSINE * (float(cosine) - _EVEN_COSINE)), 6)
