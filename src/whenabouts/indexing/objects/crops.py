"""Chooses the sightings that are worth encoding, and cuts them out."""

import heapq
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import AT_REST, UNKNOWN, Sightings
from whenabouts.core.types import Box, Floats, Pixels

CROPS_PER_FRAME, SPARE_CROPS = 0.8, 6

_MARGIN = 1.2
_SMALLEST_SIDE = 0.12  # of the picture's shorter side
_CLEAR_SIZE = 0.15  # in heights of the picture: what is smaller shows less and less
_LOST = 3.0  # a blob may not be the object that was lost, so it needs a crop of its own
_LEAST_GAIN = 0.03


def choose_crops(objects: Sequence[Sightings], frames: int, aspect: float) -> list[tuple[int, int]]:
    """Each is an object and one of its sightings. The objects' `vector` becomes the place of the crop that shows it.

    A crop also stands for the sightings around it, and the longer if the object keeps its shape.
    """
    shows, worth = [_shows(one) for one in objects], _worth(objects)
    covered = [np.zeros(len(one)) for one in objects]

    def best_of(number: int) -> tuple[float, int, int]:
        gains = (shows[number] - covered[number]).clip(0) @ worth[number] * _clearness(objects[number], aspect)
        return -float(gains.max()), number, int(gains.argmax())

    chosen: list[tuple[int, int]] = []
    heapq.heapify(queue := list(map(best_of, range(len(objects)))))
    while queue and -queue[0][0] > _LEAST_GAIN and len(chosen) < CROPS_PER_FRAME * frames + SPARE_CROPS:
        _, number, at = queue[0]
        is_better = shows[number][at] > covered[number]
        covered[number][is_better], objects[number]["vector"][is_better] = shows[number][at, is_better], len(chosen)
        chosen.append((number, at))
        heapq.heapreplace(queue, best_of(number))
    return chosen


def crop_box(box: Box, aspect: float) -> Box:
    """A square around the box, as far as a picture so many times as wide as high has room for one."""
    side = max(_MARGIN * max(box.w * aspect, box.h), _SMALLEST_SIDE * min(aspect, 1))
    w, h, (x, y) = min(side / aspect, 1), min(side, 1), box.centre
    return Box(min(max(x - w / 2, 0), 1 - w), min(max(y - h / 2, 0), 1 - h), w, h)


def cut_out(picture: Pixels, box: Box, side: int) -> Pixels:
    left, top, w, h = np.multiply(box, picture.shape[1::-1] * 2).astype(int)
    method = cv2.INTER_AREA if min(w, h) > side else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture[top : top + h + 1, left : left + w + 1], (side, side), interpolation=method))


def travels(own: Sightings) -> bool:
    boxes = own["box"].astype(float)
    return bool(np.ptp(geometry.centres(boxes), axis=0).max() > np.median(boxes[:, 2:].min(axis=1)))


def _shows(own: Sightings) -> Floats:
    """(sightings, sightings): how well a crop of one stands for another. It always does a little."""
    shapes = np.log(own["box"][:, 2:].astype(float).clip(1e-3))
    steps = 0.4 * np.maximum(own["motion"], 0.05) + np.abs(np.diff(shapes, axis=0, prepend=shapes[:1])).sum(axis=1)
    steps += _LOST * np.diff(own["kind"] == UNKNOWN, prepend=own["kind"][0] == UNKNOWN)
    changes = np.cumsum(steps, dtype=float)
    apart = np.abs(changes[:, None] - changes)
    return np.asarray(0.7 * np.exp(-apart) + 0.3 / (1 + 0.1 * apart))


def _worth(objects: Sequence[Sightings]) -> list[Floats]:
    """Of each sighting. Those of a long path share theirs, and one more person in a crowd is worth less than a van."""
    kinds = [int(np.bincount(one["kind"] + 1, one["confidence"] + 1e-3).argmax()) - 1 for one in objects]
    counts, worth = Counter(kinds), []
    for own, kind in zip(objects, kinds, strict=True):
        is_active = (own["motion"] > AT_REST).any() or own["contrast"].any()
        share = (1 + 1 / np.sqrt(counts[kind])) / 2 * (1 if is_active else 0.5)
        share *= max((own["confidence"] ** 3).mean(), 0.6 if travels(own) else 0.25)
        worth.append(np.full(len(own), share / len(own) ** 0.3))
    return worth


def _clearness(own: Sightings, aspect: float) -> Floats:
    boxes = own["box"].astype(float)
    sizes, is_whole = geometry.sizes(boxes, aspect), geometry.margins(boxes).min(axis=1) > geometry.AT_EDGE
    return np.asarray(sizes / (sizes + _CLEAR_SIZE) * np.where(is_whole, 1, 0.8))
