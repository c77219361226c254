"""Turns the fixed shots of a video into regions, and into the pictures that are encoded for them."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from whenabouts.core.types import REGION, Box, Floats, Foreground, Pixels
from whenabouts.indexing.foreground.background import Background
from whenabouts.indexing.foreground.blobs import Blob, find_blobs
from whenabouts.indexing.foreground.crops import choose_crops, crop_box, cut_out
from whenabouts.indexing.foreground.fixed_shots import FixedShot, HeldFrame

_SIZE = 192, 144  # at which pictures are compared
_LEAST_STEADY_SHARE = 0.75  # of a usual picture; with less, only a frame around an edited video stands still
_BLANK = 8  # levels of 255: a screen of one colour is no camera's view
_SCENE_SIZE, _SCENE_FRAMES = (384, 288), 8


class ForegroundBuilder:
    def __init__(self, side: int, is_cropped: bool) -> None:
        """The encoder takes pictures of that side, and `is_cropped` if it sees only the middle of a frame."""
        self._side, self._is_cropped = side, is_cropped
        self._background: Background | None = None
        self._regions: list[np.ndarray] = []
        self._backgrounds: dict[int, int] = {}  # by frame
        self._pictures = self._tracklets = 0

    def pictures(self, shot: FixedShot) -> Iterator[Pixels]:
        """The empty scene, and then the crops."""
        small = [frame.shrunk(_SIZE) for frame in shot.frames]
        starts, earlier = [frame.start for frame in shot.frames], self._background if shot.continues else None
        background = self._background = Background(small, starts, earlier)
        if background.steady_share < _LEAST_STEADY_SHARE:
            return
        blobs, (width, height) = find_blobs(small, background), shot.frames[0].picture().size
        if not blobs and np.ptp(background.picture, axis=(0, 1)).max() < _BLANK:
            return
        chosen, nearest = choose_crops(blobs, len(small), width / height)
        self._backgrounds |= {frame.place: self._pictures for frame in shot.frames}
        rows = [
            (shot.frames[one.frame].place, one.box, one.area, one.motion, self._tracklets + one.tracklet, vector)
            for one, vector in zip(blobs, (self._pictures + 1 + at if at >= 0 else -1 for at in nearest), strict=True)
        ]
        self._regions.append(np.array(rows, REGION))
        self._pictures += 1 + len(chosen)
        self._tracklets += len({blob.tracklet for blob in blobs})

        seen = Box(0, 0, 1, 1)
        if self._is_cropped:
            w, h = min(height / width, 1), min(width / height, 1)
            seen = Box((1 - w) / 2, (1 - h) / 2, w, h)
        yield cut_out(_empty_scene(shot.frames, blobs, background), seen, self._side)
        for blob in (blobs[at] for at in chosen):
            yield cut_out(shot.frames[blob.frame].picture(), crop_box(blob.box, width / height), self._side)

    def build(self, frames: int, vectors: Floats) -> Foreground:
        """`vectors` are those of all the pictures that were given."""
        backgrounds = np.array([self._backgrounds.get(at, -1) for at in range(frames)], np.int32)
        return Foreground(np.concatenate(self._regions), backgrounds, vectors)


def _empty_scene(frames: Sequence[HeldFrame], blobs: Sequence[Blob], background: Background) -> Image.Image:
    """The mean of the emptiest frames without their blobs. The background, which is less sharp, fills the gaps."""
    blurred = Image.fromarray(background.picture.clip(0, 255).astype(np.uint8)).resize(_SCENE_SIZE)
    total, weight = 1e-3 * np.asarray(blurred), np.full((*_SCENE_SIZE[::-1], 1), 1e-3)
    areas = np.bincount([blob.frame for blob in blobs], [blob.area for blob in blobs], len(frames))
    for at in np.argsort(areas, kind="stable")[:_SCENE_FRAMES]:
        clear = np.ones_like(weight)
        for box in (blob.box for blob in blobs if blob.frame == at):
            left, top, w, h = np.multiply(box, _SCENE_SIZE * 2).round().astype(int)
            clear[max(top - 4, 0) : top + h + 4, max(left - 4, 0) : left + w + 4] = 0
        total, weight = total + clear * frames[at].shrunk(_SCENE_SIZE), weight + clear
    return Image.fromarray((total / weight).round().astype(np.uint8))
