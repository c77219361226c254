"""The track of a fixed camera, made ready for grounding."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Box, Floats, Foreground, Span, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.shots.camera import constants
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.timeline import Timeline


class Pictures(NamedTuple):
    vectors: Floats
    logits: Floats  # (pictures, camera sentences)

    @classmethod
    def of(cls, vectors: Floats, encoder: Encoder) -> "Pictures":
        return cls(vectors, encoder.logit_scale * (vectors @ encoder.camera_background.T))

    def at(self, places: NDArray[np.integer]) -> "Pictures":
        return Pictures(self.vectors[places], self.logits[places])


class Footage:
    """With a `region`, it has only the regions that lie there."""

    def __init__(
        self,
        track: Track,
        foreground: Foreground,
        encoder: Encoder,
        region: Box | None = None,
        searched: Mapping[str, float] | None = None,
    ) -> None:
        self.searched = dict(searched or {})  # as `searched_measures` gives
        self.is_among_others = bool(self.searched.get("other scenes"))
        self.edges, self.lengths = track.edges, np.maximum(np.diff(track.edges), 1e-3)
        self.is_fixed, self.is_whole = foreground.backgrounds >= 0, region is None
        self.frames, self.others = Pictures.of(track.vectors, encoder), Pictures.of(foreground.vectors, encoder)
        self.scene_of = foreground.backgrounds  # (frames,) among `others`
        regions = foreground.regions[foreground.regions["vector"] >= 0]
        self.regions = regions[region.meets(regions["box"])] if region else regions
        self.boxes: Floats = self.regions["box"].astype(np.float32)
        self.frame_of: NDArray[np.intp] = self.regions["frame"].astype(np.intp)
        self.crop_of: NDArray[np.int32] = self.regions["vector"]  # among `others`
        self._total = track.vectors[self.is_fixed].sum(axis=0)

    def best_of(self, values: Floats) -> NDArray[np.intp]:
        """(frames,) the place of the region with the highest of these values, or -1."""
        best, order = np.full(len(self.lengths), -1), np.argsort(values, kind="stable")
        best[self.frame_of[order]] = order
        return best

    def usual_beside(self, first: int, stop: int) -> Floats:
        """The mean of the other frames, with the empty scene as one of them."""
        own = self.frames.vectors[first:stop][self.is_fixed[first:stop]]
        total = self._total - own.sum(axis=0) + self.others.vectors[self.scene_of[first:stop].max()]
        return np.asarray(total / (self.is_fixed.sum() - len(own) + 1))

    def span(self, first: int, stop: int) -> Span:
        return Span(round(float(self.edges[first]), 3), round(float(self.edges[stop]), 3))


def searched_measures(searched: Searched, timeline: Timeline) -> dict[str, float]:
    """What the camera's score is told of the rest of the search. Both are 0 for an hour of one camera."""
    return {
        "log hours": float(np.log(np.clip(searched.seconds / 3600, 1, constants.MOST_HOURS))),
        "other scenes": float(np.log(max(searched.scenes / max(timeline.scenes, constants.OWN_SCENES), 1))),
    }
