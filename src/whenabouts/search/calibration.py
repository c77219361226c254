"""Fits scores to what was searched. Among many videos, some fit any sentence by luck."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from whenabouts.core.types import Floats, Moment, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.query.subjects import is_category
from whenabouts.query.temporal import Relation
from whenabouts.sources.bounds import Bounds
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.confidence import brevity, log_odds, probability
from whenabouts.sources.shots.evidence import PictureEvidence, calibrated
from whenabouts.sources.shots.grounder import SimilarityGrounder
from whenabouts.sources.shots.prefilter.summary import VideoSummary
from whenabouts.sources.shots.timeline import Timeline
from whenabouts.store.indexed_video import IndexedVideo


@dataclass(frozen=True)
class Collection:
    """What the searched videos are like together."""

    scenes: int  # of the videos that do not look alike, up to a limit
    mean: Floats  # of the videos' mean vectors

    @classmethod
    def of(cls, summaries: Sequence[VideoSummary]) -> "Collection | None":
        """None for a few videos, or for many of one camera. Each of those is scored by itself."""
        if len(summaries) < constants.FEWEST_VIDEOS:
            return None
        means = np.frombuffer(b"".join([one.mean for one in summaries]), np.float32).reshape(len(summaries), -1)
        unlike, count, scenes = np.zeros((constants.MOST_COLLECTION_SCENES, means.shape[1]), np.float32), 0, 0
        for summary, mean in zip(summaries, map(unit, means), strict=True):
            if (unlike[:count] @ mean).max(initial=0) < constants.SAME_VIDEO_COSINE:
                unlike[count], count, scenes = mean, count + 1, scenes + summary.frame_stats().scenes
            if scenes >= constants.MOST_COLLECTION_SCENES:
                break
        if count < constants.FEWEST_VIDEOS:
            return None
        return cls(min(scenes, constants.MOST_COLLECTION_SCENES), means.mean(axis=0))

    @property
    def discount(self) -> float:
        """The log odds that every score loses. The default least score loses them too."""
        return float(constants.DISCOUNT_PER_LOG_SCENE * np.log(max(self.scenes / constants.UNDISCOUNTED_SCENES, 1)))

    def clip_measures(self, timeline: Timeline, event: str, encoder: Encoder) -> dict[str, float]:
        """A short clip has no other shots to be compared with, so it is taken whole, and compared with the others."""
        sentence, usual = encoder.encode_query(event), encoder.background.mean(axis=0)
        curve, softness = timeline.curve(sentence), constants.CLIP_SOFTNESS
        pooled = softness * np.log(np.average(np.exp((curve - curve.max()) / softness), weights=timeline.lengths))
        return {
            "bias": 1.0,
            "evidence": float(curve.max() + pooled),
            "background": float(encoder.logit_scale * (timeline.vectors.mean(axis=0) - self.mean) @ usual),
            "evidence elsewhere": float(encoder.logit_scale * self.mean @ (sentence - usual)),
            "brevity": brevity(event),
            "log scenes": float(np.log(self.scenes)),
        }


class Calibration:
    """Sources, fusion and selection work on the scores of each video alone. `shown` then discounts them."""

    def shown(self, score: float) -> float:
        return score

    def unshown(self, score: float) -> float:
        return score

    def rescored(self, video: IndexedVideo, moments: Sequence[Moment]) -> Sequence[Moment]:
        return moments

    def bounds(self, alone: Bounds, videos: Sequence[IndexedVideo]) -> Bounds:
        """Those of the picture, once its moments are `rescored`."""
        return alone


class _AmongMany(Calibration):
    def __init__(self, collection: Collection, query: Query, grounder: SimilarityGrounder) -> None:
        self._collection, self._query, self._grounder = collection, query, grounder
        is_ordered = query.temporal and query.temporal.relation in (Relation.BEFORE, Relation.AFTER)
        self._is_caption = not (query.exclusion or is_ordered or is_category(query.event))

    def shown(self, score: float) -> float:
        return shifted(score, -self._collection.discount)

    def unshown(self, score: float) -> float:
        return shifted(score, self._collection.discount)

    def rescored(self, video: IndexedVideo, moments: Sequence[Moment]) -> Sequence[Moment]:
        if not self._is_clip(video):
            return moments
        best, score = moments[0], self._clip_score(video)
        if best.box:  # a small figure that a fixed camera saw is lost in the whole clip
            seen = shifted(best.score, -constants.CAMERA_DISCOUNTS * self._collection.discount)
            score = seen if self._query.change else max(score, seen)
        gain = log_odds(score) - log_odds(best.score)
        rest = (replace(one, score=min(shifted(one.score, gain), score)) for one in moments[1:])
        return [replace(best, score=score), *rest]

    def bounds(self, alone: Bounds, videos: Sequence[IndexedVideo]) -> Bounds:
        @cache
        def upper_bound(at: int) -> float:
            if not self._is_clip(video := videos[at]):
                return alone.upper_bound(at)
            return max(self._clip_score(video), alone.upper_bound(at) if video.has_foreground else 0)

        if not any(map(self._is_clip, videos)):
            return alone
        with np.errstate(divide="ignore"):
            rough = np.log(alone.estimates) - np.log1p(-alone.estimates)
        return Bounds(calibrated(rough, upper_bound), upper_bound)

    def _is_clip(self, video: IndexedVideo) -> bool:
        return self._is_caption and video.duration <= constants.CLIP_SECONDS

    def _clip_score(self, video: IndexedVideo) -> float:
        timeline, encoder = self._grounder.timeline(video), self._grounder.encoder
        measures = self._collection.clip_measures(timeline, self._query.event, encoder)
        odds = sum(constants.CLIP_WEIGHTS[name] * value for name, value in measures.items())
        odds = min(odds, constants.SURE_CLIP_SHARE * odds)
        return max(round(probability(odds + self._collection.discount), 6), 1e-6)


def calibration_for(query: Query, videos: Sequence[IndexedVideo], picture: PictureEvidence) -> Calibration:
    if query.quoted or len(videos) < constants.FEWEST_VIDEOS:  # words that are quoted do not match by luck
        return Calibration()
    collection = Collection.of(list(filter(None, picture.summaries(videos))))
    return _AmongMany(collection, query, picture.grounder) if collection else Calibration()


def shifted(score: float, odds: float) -> float:
    """With so much added to its log odds."""
    factor = float(np.exp(odds))
    return round(score * factor / (1 - score + score * factor), 6)
