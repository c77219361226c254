"""Search by picture: finds the stretches whose frames look like a given one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Box, Floats, Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.shots.confidence import probability
from whenabouts.sources.shots.evidence import PictureEvidence, calibrated
from whenabouts.sources.shots.prefilter.scan import scan
from whenabouts.sources.shots.spans import propose
from whenabouts.store.indexed_video import IndexedVideo

_LOGITS = 50.0  # for a cosine of 1: this puts the contrast between scenes where a sentence's is
_EVEN_COSINE, _PER_COSINE = 0.72, 20.0  # with the default encoder, few unrelated scenes reach that
_WEAKEST_COSINE, _SURE_COSINE = 0.6, 0.85
_USUAL_SHARE = 0.4  # the quantile of a video's cosines that counts as usual
_LEAST_LEAD, _PER_LEAD = 0.08, 60.0
_SAME_SHOT = 0.04  # so near the best cosine, a frame is a match however alike the others are


class ImageEvidence:
    """It answers every sentence with what resembles its own vector."""

    def __init__(self, vector: Floats, picture: PictureEvidence, leaves_out: tuple[Path, float] | None = None) -> None:
        """`leaves_out` is a video and a time: where the vector itself comes from."""
        self._vector, self._picture, self._leaves_out = vector, picture, leaves_out

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        timeline = self._picture.grounder.timeline(video)
        cosines = (video.track().vectors @ self._vector).astype(np.float64)
        # All the shots of one film look somewhat alike, so a match must stand out from the usual frame.
        usual = np.quantile(cosines, _USUAL_SHARE)
        level = max(
            min(usual + _LEAST_LEAD, _SURE_COSINE), min((usual + cosines.max()) / 2, cosines.max() - _SAME_SHOT)
        )
        moments = [
            Moment(timeline.span(one.first, one.stop), _score(cosines[one.first : one.stop].max(), level))
            for one in propose(timeline, _LOGITS * cosines, _LOGITS * _WEAKEST_COSINE)
        ]
        if self._leaves_out and isinstance(video, HasFile) and self._leaves_out[0] == video.path:
            moments = [one for one in moments if not one.start <= self._leaves_out[1] <= one.end]
        return sorted(moments, key=lambda moment: -moment.score)

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self._picture.prepare(videos)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        def upper_bound(at: int) -> float:
            return _score((videos[at].track().vectors @ self._vector).max())

        if not is_large(videos):
            return Bounds(np.ones(len(videos)), upper_bound)
        cosines = scan(self._picture.summaries(videos), self._vector[None], lambda one: one.highest(one.products[0]))
        return Bounds(calibrated(_PER_COSINE * (cosines - _EVEN_COSINE), upper_bound), upper_bound)


def picture_vector(encoder: Encoder, path: Path, content: bytes | None = None) -> Floats:
    from whenabouts.media.images import read_image  # loads PyAV

    shape = encoder.frame_format
    (vector,) = encoder.encode_frames([read_image(path, shape.side, shape.crop_from, content)])
    return vector


def _score(cosine: float, level: float = 0) -> float:
    return round(probability(min(_PER_COSINE * (cosine - _EVEN_COSINE), _PER_LEAD * (cosine - level))), 6)
