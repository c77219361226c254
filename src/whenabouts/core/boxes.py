"""Arithmetic on arrays of boxes, (..., 4) as in `Box`. Two arrays are broadcast against each other."""

import numpy as np

from whenabouts.core.types import Floats

AT_EDGE = 0.01  # of the picture


def centres(boxes: Floats) -> Floats:
    return np.asarray(boxes[..., :2] + boxes[..., 2:] / 2)


def areas(boxes: Floats) -> Floats:
    return np.asarray(np.maximum(boxes[..., 2] * boxes[..., 3], 1e-9))


def shared(one: Floats, other: Floats) -> Floats:
    """The area that is in both."""
    far = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    return np.asarray((far - np.maximum(one[..., :2], other[..., :2])).clip(0).prod(axis=-1))


def iou(one: Floats, other: Floats) -> Floats:
    both = shared(one, other)
    return np.asarray(both / (areas(one) + areas(other) - both))


def inside(one: Floats, other: Floats) -> Floats:
    """The share of the first that lies in the second."""
    return np.asarray(shared(one, other) / areas(one))


def sizes(boxes: Floats, aspect: float) -> Floats:
    """The longer side, in heights of a picture that is so many times as wide as high."""
    return np.asarray(np.maximum(np.maximum(boxes[..., 2] * aspect, boxes[..., 3]), 1e-3))


def lengths(steps: Floats, aspect: float) -> Floats:
    """Of (..., 2) steps across and down, in the same unit."""
    return np.asarray(np.hypot(steps[..., 0] * aspect, steps[..., 1]))


def margins(boxes: Floats) -> Floats:
    """(..., 4) to the picture's left, top, right and bottom."""
    return np.concatenate([boxes[..., :2], 1 - boxes[..., :2] - boxes[..., 2:]], axis=-1)
