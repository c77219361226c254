"""Finds a fixture that the detector has no class for, such as a gate or a shelf, by the tiles of the empty scene."""

from itertools import combinations

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import TILES
from whenabouts.core.types import Floats
from whenabouts.sources.objects.watched import Watched

_FOUND_LOGITS, _APART_LOGITS = 5.0, 4.0  # by which its best tile fits its name, and fits it better than the worst
_SAME_VIEW_COSINE = 0.85

# Every box whose sides lie on the tiles' own, and the share of each that each tile shows.
_SIDES = list(combinations(np.linspace(0, 1, 5), 2))
_BOXES = np.array([(left, top, right - left, bottom - top) for left, right in _SIDES for top, bottom in _SIDES])
_SHARES = geometry.inside(_BOXES[:, None], TILES)


def landmark(watched: Watched, name: str) -> Floats | None:
    """(sightings, 4) its box in each sighting's scene, or NaN. None if it is nowhere, or is all over the picture."""
    objects, crops = watched.paths.objects, watched.crops
    if not len(objects.tiles):
        return None
    evidence = crops.evidence(name)[objects.tiles[:, 1:]]
    is_found = (evidence.max(axis=1) > _FOUND_LOGITS) & (np.ptp(evidence, axis=1) > _APART_LOGITS)
    if is_found.mean() < 0.5:
        return None
    boxes = _BOXES[(_standardised(evidence[is_found]) @ _standardised(_SHARES).T).argmax(axis=1)]
    likeness = crops.vectors[watched.scenes] @ crops.vectors[objects.tiles[is_found, 0]].T
    of_scenes = np.where(likeness.max(axis=1)[:, None] > _SAME_VIEW_COSINE, boxes[likeness.argmax(axis=1)], np.nan)
    return of_scenes[np.searchsorted(watched.scenes, objects.backgrounds[watched.paths.frames])]


def _standardised(rows: Floats) -> Floats:
    return np.asarray((rows - rows.mean(axis=1, keepdims=True)) / (rows.std(axis=1, keepdims=True) + 1e-6))
