"""Runs the detector on the part of a picture that has changed, at no more pixels than its smallest figures need."""

from typing import NamedTuple

import cv2
import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.types import Box, Floats, Pixels
from whenabouts.encoders.detections import Detector
from whenabouts.indexing.objects.looks import Look
from whenabouts.query.object_classes import group_of_class

WHOLE = np.array([0.0, 0.0, 1.0, 1.0])
STIRRED = 0.05  # of a box: if less of it has changed, what was there is there still

LEAST_CONFIDENCE, SURE = 0.5, 0.9
_FEWEST_PIXELS, _MOST_PIXELS = 448 * 320, 640 * 480
_FIGURE_PIXELS = 110  # along its longer side
_STRIDE = 32  # the detector's cells
_CONTEXT, _LEAST_SIDE = 0.08, 0.4  # in heights of the picture
_SAME_IOU, _WITHIN = 0.65, 0.8


class Found(NamedTuple):
    boxes: Floats
    kinds: np.ndarray
    confidences: Floats  # that it is of its kind's group


class PartDetector:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self.groups = np.unique(list(map(group_of_class, detector.classes)), return_inverse=True)[1]

    def detect(self, picture: Pixels, part: Floats, figure: float) -> Found:
        """`figure` is the size of what must not be missed, in heights of the picture."""
        size = np.array(picture.shape[1::-1])
        left, top, w, h = np.rint(part * np.tile(size, 2)).astype(int)
        pixels = np.clip(w * h * (_FIGURE_PIXELS / (figure * size[1])) ** 2, _FEWEST_PIXELS, _MOST_PIXELS)
        scale = np.sqrt(pixels / (w * h))
        scaled = [_STRIDE * max(round(one * scale / _STRIDE), 2) for one in (w, h)]
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        crop = cv2.resize(picture[top : top + h, left : left + w], scaled, interpolation=method)
        boxes, chances = self._detector.detect(np.asarray(crop))

        kinds = chances.argmax(axis=1)
        confidences = np.minimum((chances * (self.groups == self.groups[kinds, None])).sum(axis=1), 1)
        is_cut: np.ndarray = np.any(
            ((geometry.margins(boxes) < geometry.AT_EDGE) & (geometry.margins(part) > geometry.AT_EDGE)), axis=1
        )
        order = np.argsort(-confidences, kind="stable")
        kept: list[int] = []
        for at in order[(confidences[order] >= LEAST_CONFIDENCE) & ~is_cut[order]].tolist():
            others = boxes[[one for one in kept if self.groups[kinds[one]] == self.groups[kinds[at]]]]
            if not _is_repeat(boxes[at], confidences[at], others):
                kept.append(at)
        corners = (part[:2] + part[2:] * boxes[kept, :2]).clip(0, 1)
        sides = (part[:2] + part[2:] * (boxes[kept, :2] + boxes[kept, 2:])).clip(0, 1) - corners
        return Found(np.hstack([corners, sides]), kinds[kept], confidences[kept])


def part_to_search(look: Look, known: Floats, aspect: float) -> Floats | None:
    """Around all that has stirred, of the blobs and the `known` boxes. None if nothing has."""
    if look.is_fresh:
        return WHOLE
    boxes = np.vstack([look.blobs, known])
    if not len(boxes := boxes[look.motion(boxes) >= STIRRED]):
        return None
    hull, unit = np.array(Box.around(boxes)), np.array([1 / aspect, 1])
    context = max(_CONTEXT, 0.25 * geometry.sizes(boxes, aspect).max())
    sides = np.maximum(hull[2:] + 2 * context * unit, _LEAST_SIDE * unit).clip(max=1)
    return np.concatenate([(geometry.centres(hull) - sides / 2).clip(0, 1 - sides), sides])


def _is_repeat(box: Floats, confidence: float, others: Floats) -> bool:
    is_nested = np.maximum(geometry.inside(box, others), geometry.inside(others, box)) > _WITHIN
    return bool((geometry.iou(box, others) > _SAME_IOU).any() or (confidence < SURE and is_nested.any()))
