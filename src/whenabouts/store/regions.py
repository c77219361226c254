"""Reads the regions that versions 2 and 3 of a track hold, which no detector saw, as objects."""

import numpy as np

from whenabouts.core.objects import SIGHTING, UNKNOWN, Sightings, in_order
from whenabouts.core.types import Floats

_REGION = np.dtype(
    [("frame", "<u4"), ("box", "<f2", 4), ("area", "<f2"), ("motion", "<f2"), ("tracklet", "<u4"), ("vector", "<i4")]
)
_SECOND = 1.0  # a frame that stands for longer was taken near its start


def sightings_from(stored: np.ndarray, edges: Floats) -> Sightings:
    regions = stored.view(_REGION)
    sightings = np.zeros(len(regions), SIGHTING)
    sightings["start"], sightings["end"] = edges[regions["frame"]], edges[regions["frame"] + 1]
    sightings["time"] = (sightings["start"] + np.minimum(sightings["end"], sightings["start"] + _SECOND)) / 2
    sightings["object"], sightings["kind"] = regions["tracklet"], UNKNOWN
    sightings["contrast"] = (regions["area"] / regions["box"][:, 2:].astype(float).prod(axis=1).clip(1e-6)).clip(max=1)
    sightings["velocity"] = sightings["bounce"] = np.nan
    for name in ("box", "motion", "vector"):
        sightings[name] = regions[name]
    return in_order(sightings)
