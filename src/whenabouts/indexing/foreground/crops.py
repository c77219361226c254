"""Chooses the blobs that are worth encoding, and cuts them out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PIL import Image

from whenabouts.core.types import AT_REST, Box, Pixels
from whenabouts.indexing.foreground.blobs import Blob

CROPS_PER_FRAME = 0.7  # so that a fixed camera takes less than twice as long as other video
_MARGIN = 1.25
_SMALLEST_SIDE = 0.2  # of the picture's shorter side
_CLEAR_AREA = 0.01  # of the picture: a smaller blob shows less and less
_IN_CROP = 0.35  # of a crop's side: another blob of that size is seen in it too


def choose_crops(blobs: Sequence[Blob], frames: int, aspect: float) -> tuple[list[int], list[int]]:
    """The blobs to crop, and for each blob the place among those of the crop that shows it best, or -1.

    A crop also stands for the frames around it in its tracklet, and the longer if the blob is at rest.
    """
    tracklets = defaultdict(list)
    for at, blob in enumerate(blobs):
        tracklets[blob.tracklet].append(at)
    worth, shows = np.zeros(len(blobs)), np.zeros((len(blobs), len(blobs)), np.float32)
    for members in tracklets.values():
        motion, centres = np.array([blobs[at].motion for at in members]), [blobs[at].box.centre for at in members]
        changes = np.cumsum(np.where(motion > AT_REST, motion, motion / 4))
        shows[np.ix_(members, members)] = np.exp(-0.8 * np.abs(changes[:, None] - changes))
        travels = np.ptp(centres, axis=0).max() > np.median([min(blobs[at].box.w, blobs[at].box.h) for at in members])
        worth[members] = (1 if travels else 0.5) * np.maximum(motion, AT_REST)
    worth *= [blob.area / (blob.area + _CLEAR_AREA) for blob in blobs] ** np.array(0.7)
    for at, blob in enumerate(blobs):  # they come by frame
        square = crop_box(blob.box, aspect)
        for other in range(max(at - 12, 0), min(at + 13, len(blobs))):
            if blobs[other].frame == blob.frame and _is_seen_in(square, blobs[other].box):
                shows[at, other] = max(shows[at, other], 0.7)

    chosen: list[int] = []
    covered, nearest = np.zeros(len(blobs), np.float32), np.full(len(blobs), -1)
    gains = shows @ worth
    while len(chosen) < CROPS_PER_FRAME * frames and len(blobs) and gains.max() > 0.03:
        best = int(gains.argmax())
        better = np.flatnonzero(shows[best] > covered)
        gains -= (np.minimum(shows[:, better], shows[best, better]) - covered[better]).clip(0) @ worth[better]
        covered[better], nearest[better] = shows[best, better], len(chosen)
        chosen.append(best)
    return chosen, np.where(covered > 0.1, nearest, -1).tolist()


def crop_box(box: Box, aspect: float) -> Box:
    """A square around the box, as far as a picture so many times as wide as high has room for one."""
    side = max(_MARGIN * max(box.w * aspect, box.h), _SMALLEST_SIDE * min(aspect, 1))
    w, h, (x, y) = min(side / aspect, 1), min(side, 1), box.centre
    return Box(min(max(x - w / 2, 0), 1 - w), min(max(y - h / 2, 0), 1 - h), w, h)


def cut_out(picture: Image.Image, box: Box, side: int) -> Pixels:
    width, height = picture.size
    edges = box.x * width, box.y * height, min(box.x + box.w, 1) * width, min(box.y + box.h, 1) * height
    return np.asarray(picture.resize((side, side), Image.Resampling.BICUBIC, edges))


def _is_seen_in(crop: Box, box: Box) -> bool:
    is_inside = all(0.2 < (box.centre[axis] - crop[axis]) / crop[axis + 2] < 0.8 for axis in (0, 1))
    return is_inside and _IN_CROP < max(box.w / crop.w, box.h / crop.h) <= 1
