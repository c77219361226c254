"""How things move within the second around a picture, by optical flow. A second apart, a jump looks like standing."""

from itertools import pairwise

import cv2
import numpy as np

from whenabouts.core.types import Floats
from whenabouts.indexing.objects.fixed_shots import SMALL
from whenabouts.indexing.objects.looks import Look

_GRID = np.stack(np.meshgrid(np.linspace(0.25, 0.75, 4), np.linspace(0.12, 0.6, 5)), -1).reshape(-1, 2)  # not the legs
_SCENE = np.stack(np.meshgrid(np.linspace(0.06, 0.94, 6), np.linspace(0.06, 0.94, 5)), -1).reshape(-1, 2)
_WINDOW, _LEVELS = (9, 9), 2
_ROUND_TRIP = 1.0  # pixels by which a point may miss its start, when it is followed back
_FEWEST_POINTS = 3
_LARGE = 0.55  # of the picture's height
_LONGEST_STEP = 0.45  # seconds


def flow_in(look: Look, boxes: Floats) -> tuple[Floats, Floats]:
    """The (n, 2) velocity and the (n,) bounce of each box, as a sighting has them."""
    velocities, bounces = np.full((len(boxes), 2), np.nan), np.full(len(boxes), np.nan)
    around, now = look.frame.around, look.frame.time
    later, earlier = [one for one in around if one[0] >= now], [one for one in around if one[0] <= now][::-1]
    if not len(boxes) or len(around) < 2 or now not in dict(around):
        return velocities, bounces
    points = boxes[:, None, :2] + _GRID * boxes[:, None, 2:]
    columns, rows = (points * SMALL).astype(int).clip(0, np.subtract(SMALL, 1)).T
    is_own = look.foreground[rows, columns].T
    is_own |= (is_own.sum(axis=1, keepdims=True) < _FEWEST_POINTS) | (not look.background.is_settled)
    if look.warp is not None:
        points = points @ look.warp[:, :2].T + look.warp[:, 2]
    steps = np.full((len(boxes), len(around) - 1, 2), np.nan)
    is_large = boxes[:, 3] > _LARGE
    for some, shrink in ((~is_large, 1), (is_large, 2)):  # a plain coat shows no flow in a small window
        steps[some] = np.hstack([_steps(frames, points[some], is_own[some], shrink) for frames in (earlier, later)])
    for at, own in enumerate(steps):
        if len(own := own[~np.isnan(own[:, 0])]) >= 2:
            velocities[at] = np.median(own[:, 0]), np.mean(own[:, 1])
            bounces[at] = np.abs(own[:, 1]).mean() - abs(velocities[at, 1])
    return velocities, bounces


def _steps(frames: list[tuple[float, np.ndarray]], points: Floats, is_own: np.ndarray, shrink: int) -> Floats:
    """(boxes, steps, 2) velocities against the scene, from frame to frame. NaN from where a box is lost."""
    steps = np.full((len(points), max(len(frames) - 1, 0), 2), np.nan)
    size = SMALL[0] // shrink, SMALL[1] // shrink
    points, is_own = points * size, is_own.copy()
    for step, ((then, before), (now, after)) in enumerate(pairwise(frames)):
        if abs(now - then) > _LONGEST_STEP or not is_own.any():
            break
        before, after = (cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in (before, after))
        start = np.vstack([points.reshape(-1, 2), _SCENE * size]).astype(np.float32)
        there = _followed(before, after, start)
        is_sure = np.linalg.norm(_followed(after, before, there) - start, axis=1) < _ROUND_TRIP
        shifts, shake = there - start, np.median((there - start)[-len(_SCENE) :], axis=0)
        for at, own in enumerate(np.arange(is_own.size).reshape(is_own.shape)):
            if len(own := own[is_own[at] & is_sure[own]]) < _FEWEST_POINTS:
                is_own[at] = False
                continue
            points[at] += (shift := np.median(shifts[own], axis=0))
            steps[at, step] = (shift - shake) / size / (now - then)
    return steps


def _followed(before: np.ndarray, after: np.ndarray, points: Floats) -> Floats:
    found = cv2.calcOpticalFlowPyrLK(before, after, points, np.empty(0), winSize=_WINDOW, maxLevel=_LEVELS)[0]
    return np.asarray(found, np.float32).reshape(-1, 2)
