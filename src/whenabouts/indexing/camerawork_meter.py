"""Measures how the camera moves in each frame's second, and how colourful the picture is."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from whenabouts.core.camerawork import CAMERAWORK, Camerawork
from whenabouts.core.types import Floats, Pixels

_SIDE = 96  # pixels
_POINTS = np.array([[(x, y)] for y in range(8, _SIDE, 13) for x in range(8, _SIDE, 13)], np.float32)
_FEWEST_POINTS, _AGREEING = 8, 0.5  # the rest may be on what moves by itself
_LONGEST_STEP = 1.6  # seconds
_LIT = 25  # levels of 255
_COLOURED_SHARE = 0.15  # a logo on a grey picture is less


class CameraworkMeter:
    def __init__(self) -> None:
        self._rows: list[tuple[float, ...]] = []
        self._last: tuple[float, Pixels] | None = None

    def add(self, pictures: Sequence[tuple[float, Pixels]]) -> None:
        """The times and pictures of one frame's second. If only one was decoded, it is compared with the last."""
        some = [pictures[at] for at in sorted({0, len(pictures) // 2, len(pictures) - 1})]
        small = [(time, cv2.resize(one, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)) for time, one in some]
        greys = [(time, np.asarray(cv2.cvtColor(one, cv2.COLOR_RGB2GRAY), np.uint8)) for time, one in small]
        steps = pairwise([self._last, *greys] if self._last and len(greys) < 3 else greys)
        speeds = np.array([speed for pair in steps if (speed := _speed(*pair)) is not None]).reshape(-1, 3)
        shake = np.ptp(speeds[:, :2], axis=0).max() if len(speeds) > 1 else np.nan
        self._rows.append((*(speeds.mean(axis=0) if len(speeds) else [np.nan] * 3), shake, _colour(small[0][1])))
        self._last = greys[-1]

    def measured(self) -> Camerawork:
        return np.array(self._rows, CAMERAWORK)


def _speed(earlier: tuple[float, Pixels], later: tuple[float, Pixels]) -> Floats | None:
    """Pan, tilt and zoom. None across a cut, or in a picture with nothing to follow."""
    if not 0 < (seconds := later[0] - earlier[0]) <= _LONGEST_STEP:
        return None
    found, is_found, _ = cv2.calcOpticalFlowPyrLK(
        earlier[1], later[1], _POINTS, _POINTS.copy(), winSize=(11, 11), maxLevel=2, minEigThreshold=1e-3
    )
    ours, theirs = (one[is_found.ravel() > 0, 0] - _SIDE / 2 for one in (_POINTS, found))
    if len(ours) < _FEWEST_POINTS:
        return None
    warp, agrees = cv2.estimateAffinePartial2D(ours, theirs, ransacReprojThreshold=0.8, maxIters=50)
    if warp is None or agrees.sum() < max(_AGREEING * len(ours), _FEWEST_POINTS):
        return None
    return np.asarray(np.array([*(-warp[:, 2] / _SIDE), np.log(max(np.hypot(*warp[0, :2]), 1e-3))]) / seconds)


def _colour(picture: np.ndarray) -> float:
    some = picture[1::4, 1::4].reshape(-1, 3)
    lit = some[some.max(axis=1) > _LIT]
    return float(np.quantile(np.ptp(lit, axis=1), 1 - _COLOURED_SHARE) / 255) if len(lit) > len(some) / 10 else np.nan
