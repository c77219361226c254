"""The connected parts of a fixed camera's foreground."""

from collections.abc import Iterator

import cv2
import numpy as np

from whenabouts.core.types import Floats
from whenabouts.indexing.objects.background import Mask, solid

_MOST_BLOBS = 12  # in one picture
_SPRAWLING = 0.25  # of the picture: so wide a blob may be a shifted rug with someone on it
_MOSTLY = 0.7
_CLOCK_MARGIN, _CLOCK_HEIGHT = 0.16, 0.1  # of the picture's height
_STROKE_CONTRAST = 20  # levels of 255


def blobs_in(foreground: Mask, changed: Mask) -> Floats:
    """(n, 4), the largest first."""
    boxes = sorted(_parts(solid(foreground), changed & foreground), key=lambda box: -box[2] * box[3])
    return np.asarray(np.reshape(boxes[:_MOST_BLOBS], (-1, 4)) / (foreground.shape[::-1] * 2))


def without_clock(mask: Mask, picture: Floats, background: Floats) -> Mask:
    """A digit that has changed is small, near the top or the bottom, and has sharp strokes before and after."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid(mask).view(np.uint8))
    for label, (x, y, w, h, _) in enumerate(stats[1:].tolist(), 1):
        place, is_near_edge = np.s_[y : y + h, x : x + w], min(y + h, len(mask) - y) <= _CLOCK_MARGIN * len(mask)
        is_small = is_near_edge and h <= _CLOCK_HEIGHT * len(mask)
        if is_small and all(one[place].mean(axis=2).std() > _STROKE_CONTRAST for one in (picture, background)):
            mask = mask & (labels != label)
    return mask


def _parts(foreground: Mask, moved: Mask) -> Iterator[list[int]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(foreground.view(np.uint8))
    for label, (x, y, w, h, _) in enumerate(stats[1:].tolist(), 1):
        if w * h > _SPRAWLING * labels.size and moved[part := labels == label].mean() < 1 - _MOSTLY:
            inner = cv2.connectedComponentsWithStats(solid(moved & part).view(np.uint8))[2][1:]
            if len(inner):
                yield inner[inner[:, 4].argmax(), :4].tolist()
                continue
        yield [x, y, w, h]
