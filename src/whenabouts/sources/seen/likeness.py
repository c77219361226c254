"""Search by picture: finds the stretches whose frames are like a given one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import numpy as np

from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Box, Floats, Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.parsing import Query
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.seen.evidence import PictureEvidence
from whenabouts.sources.shots.sought import Sought
from whenabouts.store.indexed_video import IndexedVideo


@dataclass(frozen=True)
class ImageEvidence:
    """It answers every sentence with what resembles its own example."""

    example: Sought
    picture: PictureEvidence
    leaves_out: tuple[Path, float] | None = None  # a video and a time: where the example itself comes from

    def among(self, videos: Sequence[IndexedVideo]) -> "ImageEvidence":
        return replace(self, picture=self.picture.among(videos))

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        moments = self.picture.grounder.shot_finder(video, self.picture.searched).like(self.example)
        if self.leaves_out and isinstance(video, HasFile) and self.leaves_out[0] == video.path:
            moments = [one for one in moments if not one.start <= self.leaves_out[1] <= one.end]
        return moments

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self.picture.prepare(videos)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo], wanted: float = inf) -> Bounds:
        def upper_bound(at: int) -> float:
            finder = self.picture.grounder.shot_finder(videos[at], self.picture.searched)
            return finder.like(self.example, sides=False)[0].score

        if not is_large(videos):
            return Bounds(np.ones(len(videos)), upper_bound)
        return self.picture.scanned([self.example], self.picture.summaries(videos), upper_bound)


def picture_vector(encoder: Encoder, path: Path, content: bytes | None = None) -> Floats:
    from whenabouts.media.images import read_image  # loads PyAV

    shape = encoder.frame_format
    (vector,) = encoder.encode_frames([read_image(path, shape.side, shape.crop_from, content)])
    return vector
