"""The connected parts of a fixed camera's foreground, followed from picture to picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from whenabouts.core.types import Box, Floats, Pixels
from whenabouts.indexing.foreground.background import NEIGHBOURS, Background, Mask, relit, solid

_MOST_BLOBS = 12  # in one picture
_SPRAWLING = 0.25  # of the picture: so wide a blob may be a shifted rug with someone on it
_MOSTLY = 0.7
_CLOCK_MARGIN, _CLOCK_HEIGHT = 0.16, 0.1  # of the picture's height
_STROKE_CONTRAST = 20  # levels of 255
_LONGEST_STEP = 2.5  # from one picture to the next, in the blob's own size
_UNLIKE_COLOURS = 60  # levels of 255


@dataclass
class Blob:
    frame: int
    box: Box
    area: float  # a share of the picture
    motion: float  # the share of it that has changed since the picture before
    colour: Floats
    tracklet: int = -1  # the same for as long as it can be followed


def find_blobs(pictures: Sequence[Pixels], background: Background) -> list[Blob]:
    found: list[list[Blob]] = []
    numbers, previous = count(), relit(pictures[min(1, len(pictures) - 1)], background.picture)
    for frame, pixels in enumerate(pictures):
        picture = relit(pixels, background.picture)
        foreground = background.differing(picture)
        moved = background.differing(picture, previous) & foreground
        blobs = [
            _described(frame, part, foreground, moved, picture)
            for part in _parts(solid(foreground), moved)
            if not _is_clock(part, picture, background.picture)
        ]
        blobs = sorted(blobs, key=lambda blob: -blob.area)[:_MOST_BLOBS]
        _follow(found[-1] if found else [], blobs, numbers)
        found.append(blobs)
        previous = picture
    return [blob for blobs in found for blob in blobs]


def _parts(foreground: Mask, moved: Mask) -> Iterator[Mask]:
    labels, _ = ndimage.label(foreground, NEIGHBOURS)
    for label, place in enumerate(ndimage.find_objects(labels), 1):
        part = labels == label
        if labels[place].size > _SPRAWLING * labels.size and moved[part].mean() < 1 - _MOSTLY:
            inner, _ = ndimage.label(solid(moved & part), NEIGHBOURS)
            if inner.any():
                largest = inner == np.bincount(inner.flat)[1:].argmax() + 1
                yield largest
                part &= ~largest
        if part.any():
            yield part


def _is_clock(part: Mask, picture: Floats, background: Floats) -> bool:
    """A digit that has changed: it is small, near the top or the bottom, and has sharp strokes before and after."""
    ((rows, columns),), height = ndimage.find_objects(part.astype(np.uint8)), len(part)
    is_near_edge = min(rows.stop, height - rows.start) <= _CLOCK_MARGIN * height
    if not is_near_edge or rows.stop - rows.start > _CLOCK_HEIGHT * height:
        return False
    return all(one[rows, columns].mean(axis=2).std() > _STROKE_CONTRAST for one in (picture, background))


def _described(frame: int, part: Mask, foreground: Mask, moved: Mask, picture: Floats) -> Blob:
    ((rows, columns),), (height, width) = ndimage.find_objects(part.astype(np.uint8)), part.shape
    left, top = columns.start / width, rows.start / height
    box = Box(left, top, columns.stop / width - left, rows.stop / height - top)
    motion = moved[part].sum() / max(foreground[part].sum(), 1)
    return Blob(frame, box, float(part.mean()), float(motion), picture[part].mean(axis=0))


def _follow(before: Sequence[Blob], now: Sequence[Blob], numbers: Iterator[int]) -> None:
    costs = np.array([[_cost(old, new) for new in now] for old in before]).reshape(len(before), len(now))
    for old, new in zip(*linear_sum_assignment(np.minimum(costs, 1)), strict=True):
        if costs[old, new] < 1:
            now[new].tracklet = before[old].tracklet
    for blob in now:
        if blob.tracklet < 0:
            blob.tracklet = next(numbers)


def _cost(old: Blob, new: Blob) -> float:
    """Under 1 if they may be one thing."""
    size = max(old.box.w, old.box.h, new.box.w, new.box.h)
    step = np.hypot(*np.subtract(old.box.centre, new.box.centre)) / (_LONGEST_STEP * size)
    growth = abs(np.log(old.area / new.area)) / 2
    return float(np.linalg.norm([step, growth, np.abs(old.colour - new.colour).max() / _UNLIKE_COLOURS]))
