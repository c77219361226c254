"""All that is known of one stretch of a fixed camera, and that no query changes."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from whenabouts.core.types import Floats, Track, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.object_classes import category_of_class
from whenabouts.sources.objects.paths import Mask, Paths, nearest_true
from whenabouts.sources.objects.pictures import Pictures

_CLEAR_SIZE = 0.4  # in heights of the picture
_SURENESS = (0.5, 0.97), (0.15, 1)  # DETR gives 0.8 to much that is not there


class Watched:
    def __init__(self, track: Track, encoder: Encoder) -> None:
        objects = track.objects
        assert objects
        self.paths, self.classes, self.encoder = Paths(track, objects), objects.classes, encoder
        self.crops, self.frames = Pictures(objects.vectors, encoder), track.vectors
        self.scenes = np.unique(objects.backgrounds[objects.backgrounds >= 0])  # among the crops

    def category_odds(self, name: str) -> Floats:
        return self.of_crops(self.crops.category_odds(name))

    @cached_property
    def crop_of(self) -> np.ndarray:
        """The crop that shows each sighting, or else the nearest of its object, or -1."""
        paths, own = self.paths, self.paths.sightings["vector"]
        for nearest in nearest_true(own >= 0):
            own = np.where((own < 0) & (paths.owners[nearest] == paths.owners), paths.sightings["vector"][nearest], own)
        return own

    @property
    def has_crop(self) -> Mask:
        return np.asarray(self.crop_of >= 0)

    @cached_property
    def clearness(self) -> Floats:
        """How much its crop counts among its object's."""
        return np.asarray(np.minimum(self.paths.sizes, _CLEAR_SIZE) ** 2 * self.has_crop + 1e-9)

    @cached_property
    def frames_apart(self) -> Floats:
        """(frames, width) the way in which each differs from the usual."""
        return unit(self.frames - self.frames.mean(axis=0))

    def of_crops(self, values: Floats, otherwise: float = 0.0) -> Floats:
        """For each sighting."""
        return np.asarray(np.append(values, otherwise)[self.crop_of])

    def is_of(self, kinds: Iterable[int]) -> Mask:
        return np.isin(self.paths.sightings["kind"], list(kinds))

    def kinds_in(self, category: str | None) -> list[int]:
        return [at for at, name in enumerate(self.classes) if category_of_class(name) == category]

    def votes(self, kinds: Iterable[int]) -> Floats:
        """How surely and often the detector took its object for one of these. A miss counts less than a rival."""
        paths = self.paths
        return paths.mean(
            self.is_of(kinds) * np.interp(paths.sightings["confidence"], *_SURENESS), 0.3 + 0.7 * paths.is_detected
        )
