"""Compares each picture of a fixed shot with the empty scene, and with the picture before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from whenabouts.core.types import Floats, Pixels
from whenabouts.indexing.objects.background import FEWEST_PICTURES, Background, Mask, relit
from whenabouts.indexing.objects.blobs import blobs_in, without_clock
from whenabouts.indexing.objects.fixed_shots import SMALL, FixedShot, HeldFrame
from whenabouts.indexing.objects.steadying import Steadier, always_in_view, steadied

_ROUGH = 48, 36
_OTHER_LIGHT_LEVELS, _OTHER_LIGHT_SHARE = 14, 0.3  # so much of the picture differs by so much, though it is relit
_FEWEST_IN_A_LIGHT = 4  # pictures: fewer tell nothing of the empty scene
_MOST_LIGHTS, _MOST_ODD = 3, 0.4  # and the share of pictures that may be in none of those
_MOST_ELSEWHERE = 0.25  # of the pictures: an edit that keeps coming back to one shot has more
_LEAST_STEADY_SHARE = 0.7  # of a usual picture; with less, only a frame around an edited video stands still


@dataclass(frozen=True, eq=False)
class Look:
    frame: HeldFrame
    end: float  # of the time that it stands for
    warp: Floats | None
    foreground: Mask
    changed: Mask  # since the picture before
    blobs: Floats  # (n, 4) the boxes of the foreground's parts
    background: Background
    is_fresh: bool  # nothing can be carried over to it, as to the first or to one in another light

    def picture(self) -> Pixels:
        return steadied(np.asarray(self.frame.picture()), self.warp)

    def contrast(self, boxes: Floats) -> Floats:
        return _shares(self._sums[0], boxes)

    def motion(self, boxes: Floats) -> Floats:
        return _shares(self._sums[1], boxes)

    @cached_property
    def _sums(self) -> list[np.ndarray]:
        return [cv2.integral(one.view(np.uint8)).astype(np.uint16) for one in (self.foreground, self.changed)]


def looks_at(shot: FixedShot, earlier: Background | None) -> list[Look]:
    """None at all if too little of the picture stands still. `earlier` is of the shot that this one continues."""
    frames = shot.frames
    is_elsewhere = [not frame.view.matches(frames[0].view) for frame in frames]
    if len(frames) >= FEWEST_PICTURES and np.mean(is_elsewhere) > _MOST_ELSEWHERE:
        return []
    small = [frame.shrunk(SMALL) for frame in frames]
    warps = list(map(Steadier(small[0]).warp_for, small))
    small = list(map(steadied, small, warps))
    lights, is_odd = _lights(small)
    backgrounds = {}
    for light in np.unique(lights).tolist():
        own = np.flatnonzero((lights == light) & ~is_odd)
        starts, before = [frames[at].start for at in own], earlier if light == lights[0] else None
        backgrounds[light] = Background([small[at] for at in own], starts, before)
    steady_share = np.mean([backgrounds[light].steady_share for light in lights[~is_odd]])
    if steady_share < _LEAST_STEADY_SHARE or is_odd.mean() > _MOST_ODD:
        return []

    looks, previous, in_view = [], None, always_in_view(warps, SMALL)
    for at, end in enumerate([*(frame.start for frame in frames[1:]), shot.end]):
        background, is_fresh = backgrounds[lights[at]], not at or lights[at] != lights[at - 1]
        picture = relit(small[at], background.picture)
        if is_fresh:  # what moves in it shows against the next
            previous = relit(small[at + (lights[at + 1 : at + 2] == lights[at]).any()], background.picture)
        foreground, changed = (
            without_clock(background.differing(picture, other) & in_view, picture, background.picture)
            for other in (None, previous)
        )
        blobs = np.zeros((0, 4)) if is_odd[at] else blobs_in(foreground, changed)
        is_fresh |= is_odd[at] or len(frames) < FEWEST_PICTURES
        looks.append(Look(frames[at], end, warps[at], foreground, changed, blobs, background, is_fresh))
        previous = picture
    return looks


def _lights(pictures: Sequence[Pixels]) -> tuple[np.ndarray, Mask]:
    """Which pictures share an empty scene, as those in infrared do; and which are like too few others to have one."""
    keys: list[Floats] = []
    lights = np.full(len(pictures), -1)
    rough = [np.asarray(cv2.resize(one, _ROUGH, interpolation=cv2.INTER_AREA), np.uint8) for one in pictures]
    for _ in range(_MOST_LIGHTS):
        if not len(rest := np.flatnonzero(lights < 0)):
            break
        usual = np.median([rough[at] for at in rest], axis=0)  # the key is a real picture, but an ordinary one
        keys.append(min((rough[at] for at in rest), key=lambda one: np.abs(one - usual).mean()).astype(np.float32))
        alike = [at for at in rest if _differing_share(rough[at], keys[-1]) < _OTHER_LIGHT_SHARE]
        lights[alike] = len(keys) - 1
    counts = np.bincount(lights[lights >= 0], minlength=1)
    if counts.max() < _FEWEST_IN_A_LIGHT:
        return np.zeros(len(pictures), int), np.zeros(len(pictures), bool)
    is_odd = (lights < 0) | (counts[lights] < _FEWEST_IN_A_LIGHT)
    return np.where(is_odd, counts.argmax(), lights), is_odd


def _differing_share(picture: Pixels, key: Floats) -> float:
    return float((np.abs(relit(picture, key) - key).max(axis=2) > _OTHER_LIGHT_LEVELS).mean())


def _shares(sums: np.ndarray, boxes: Floats) -> Floats:
    """Of each box, from a mask's running sums."""
    left, top = np.rint(boxes[..., :2] * SMALL).clip(0, np.subtract(SMALL, 1)).astype(int).T
    right, bottom = np.rint((boxes[..., :2] + boxes[..., 2:]) * SMALL).clip(0, SMALL).astype(int).T
    right, bottom = np.maximum(right, left + 1), np.maximum(bottom, top + 1)
    total = sums[bottom, right].astype(int) + sums[top, left] - sums[top, right] - sums[bottom, left]
    return np.asarray(total / ((right - left) * (bottom - top)))
