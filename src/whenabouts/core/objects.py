"""The people, vehicles, animals and things that a fixed camera saw, each as the sightings along its path."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1  # the kind of what only motion showed
AT_REST = 0.15  # a sighting with less motion is not moving

SIGHTING = np.dtype(
    [
        ("object", "<u4"),
        ("start", "<f8"),  # it stands for the seconds from here...
        ("end", "<f8"),  # ...to here, which may be hours if nothing changes
        ("time", "<f8"),  # of its picture
        ("box", "<f2", 4),
        ("kind", "<i2"),  # its place among the detector's classes
        ("confidence", "<f2"),  # the detector's
        ("contrast", "<f2"),  # the share of its box that differs from the empty scene
        ("motion", "<f2"),  # the share of its box that has changed since the picture before
        ("velocity", "<f2", 2),  # in fractions of the picture a second; NaN if the frames around it were not decoded
        ("bounce", "<f2"),  # how fast it goes up and down again, in the same unit
        ("vector", "<i4"),  # of a crop that shows it, or -1
    ]
)
Sightings = NDArray[np.void]

TILES = np.array([(x / 4, y / 4, 0.5, 0.5) for y in range(3) for x in range(3)])  # boxes that overlap by half


@dataclass(frozen=True, eq=False)
class Objects:
    sightings: Sightings  # by object, and then by time
    backgrounds: NDArray[np.int32]  # (frames,) the vector of the empty scene, or -1 where the camera is not fixed
    vectors: NDArray[np.floating]  # (n, width) of unit length
    classes: tuple[str, ...] = ()  # the detector's; none if only motion was followed
    aspect: float = 16 / 9  # of the picture
    # (n, 10) the vector of an empty scene through which something moved, and those of its TILES
    tiles: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 1 + len(TILES)), np.int32))


def in_order(sightings: Sightings) -> Sightings:
    return sightings[np.lexsort((sightings["start"], sightings["object"]))]
