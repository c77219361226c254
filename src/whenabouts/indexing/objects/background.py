"""What a fixed camera sees when nothing is there, and where each picture differs from that."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from whenabouts.core.types import Floats, Pixels

Mask = NDArray[np.bool_]

FEWEST_PICTURES = 6  # from which it can be told what is usual

_SAMPLES = 48  # pictures that the median is taken over
_LEAST_DIFFERENCE = 16.0  # levels of 255
_NOISE_FACTOR = 3.0  # times what a pixel usually changes from one picture to the next, as leaves and water do
_FAINT = 0.6  # of the threshold: such pixels belong to a region, but cannot start one
_SMALLEST_SHARE = 0.0005  # of the picture
_GHOST_RATIO = 1.4  # of the edges along a region's outline
_SMALL_GHOST, _SMALL_GHOST_RATIO = 0.01, 2.0  # a short outline may have fewer edges by chance
_HELD_SAMPLES, _HELD_SECONDS = 8, 2.0  # an empty scene is one picture, however long it lasts
_NEAR_BLACK, _LIGHT_TOLERANCES = 8.0, (60, 25, 12, 6, 4)  # levels of 255
_LIGHT_ROWS = 18  # that are sampled
_FLAT = 50.0  # a picture with less variance cannot tell a gain from an offset
_SHADOW_SIZE, _DEEPEST_SHADOW = (7, 7), 0.6  # pixels, and the share of the light that is left
_STEADY = 0.8  # of a region's pixels, till the next picture: what is passing is no background
_GREY = np.full(3, 1 / 3, np.float32)
_NEIGHBOURS = np.ones((3, 3), bool)


class Background:
    """The median picture, less whatever stood in it for most of the time but was once seen to be gone."""

    def __init__(
        self, pictures: Sequence[Pixels], starts: Sequence[float], earlier: "Background | None" = None
    ) -> None:
        """`earlier` is of the minutes before, and remembers what is behind someone who has stood there since."""
        places = np.unique(np.linspace(0, len(pictures) - 1, _SAMPLES).astype(int))
        rough = np.median([pictures[at] for at in places], axis=0).astype(np.float32)
        samples = np.stack([relit(pictures[at], rough) for at in places])
        self.picture: Floats = np.median(samples, axis=0)
        following = [relit(pictures[min(at + 1, len(pictures) - 1)], rough) for at in places]
        steps, deviations = _distance(samples, np.stack(following)), _distance(samples, self.picture)
        self.is_settled = len(pictures) >= FEWEST_PICTURES
        self.steady_share = float(np.median((deviations < _LEAST_DIFFERENCE).mean(axis=(1, 2))))
        self._threshold = np.maximum(_NOISE_FACTOR * _noise(steps, deviations), _LEAST_DIFFERENCE)
        if earlier:
            self._remove_ghosts(relit(earlier.picture, rough), True)
        lengths = np.diff(starts)
        for at in (one for one in np.argsort(-lengths, kind="stable")[:_HELD_SAMPLES] if lengths[one] >= _HELD_SECONDS):
            self._remove_ghosts(relit(pictures[at], rough), True)
        for sample, step in zip(samples, steps, strict=True):
            self._remove_ghosts(sample, step < self._threshold)

    def differing(self, picture: Floats, other: Floats | None = None) -> Mask:
        """Where a relit picture differs from the background, or from `other`, by more than a shadow."""
        other = self.picture if other is None else other
        ours, theirs = (cv2.blur(one @ _GREY + _NEAR_BLACK, _SHADOW_SIZE) for one in (picture, other))
        light = (ours / np.maximum(theirs, 1)).clip(_DEEPEST_SHADOW, 1 / _DEEPEST_SHADOW)[..., None]
        difference = np.minimum(_distance(picture, other), _distance(picture, other * light))
        difference = cv2.blur(difference, (2, 2))
        count, labels = cv2.connectedComponents((difference > _FAINT * self._threshold).view(np.uint8))
        kept = np.bincount(labels[difference > self._threshold], minlength=count) >= _SMALLEST_SHARE * labels.size
        kept[0] = False
        return np.asarray(kept[labels])

    def _remove_ghosts(self, picture: Floats, steady: Mask | bool) -> None:
        """Of two pictures that differ in a region, the one with edges along its outline has the object."""
        differing = solid(self.differing(picture))
        labels, count = ndimage.label(differing, _NEIGHBOURS)
        if not count:
            return
        outlines = labels * (differing & ~ndimage.binary_erosion(differing, iterations=2, border_value=1))
        ours, theirs = (np.bincount(outlines.flat, _edges(one).ravel(), count + 1) for one in (self.picture, picture))
        areas = np.bincount(labels.flat)
        is_steady = np.bincount(labels.flat, np.broadcast_to(steady, labels.shape).ravel()) > _STEADY * areas
        ratios = np.where(areas > _SMALL_GHOST * labels.size, _GHOST_RATIO, _SMALL_GHOST_RATIO)
        is_ghost = (ours > ratios * theirs) & is_steady
        is_ghost[0] = False
        if is_ghost.any():
            patch = ndimage.binary_dilation(is_ghost[labels], iterations=3)
            self.picture[patch] = picture[patch]


def solid(mask: Mask) -> Mask:
    """With narrow gaps closed and holes filled."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray(cv2.drawContours(closed, outlines, -1, 1, cv2.FILLED) > 0)


def relit(picture: Pixels | Floats, reference: Floats) -> Floats:
    """In the reference's light: a cloud, a lamp or the camera's exposure changes all of the picture alike."""
    step = max(len(picture) // _LIGHT_ROWS, 1)
    ours, theirs = (one[::step, ::step].reshape(-1, 3).astype(np.float32) for one in (picture, reference))
    gain = np.median((theirs + _NEAR_BLACK) / (ours + _NEAR_BLACK), axis=0)
    usual_gain, offset = gain, _NEAR_BLACK * (gain - 1)
    unclipped = 1e-3 + ((ours >= _NEAR_BLACK) & (ours <= 255 - _NEAR_BLACK))
    for tolerance in _LIGHT_TOLERANCES:  # a line for each colour, fitted less and less to what is in the foreground
        weights = unclipped / ((gain * ours + offset - theirs) ** 2 + tolerance**2)
        weights /= weights.sum(axis=0)
        our_mean, their_mean = (np.vecdot(one.T, weights.T) for one in (ours, theirs))
        shared, own = (np.vecdot(((ours - our_mean) * one).T, weights.T) for one in (theirs, ours))
        gain = (shared + _FLAT * usual_gain) / (own + _FLAT)
        offset = their_mean - gain * our_mean
    lit = picture * gain.astype(np.float32) + offset.astype(np.float32)
    # What is clipped to black may be any darker, and what is clipped to white any lighter.
    lit = np.where(picture < _NEAR_BLACK, np.minimum(lit, reference), lit)
    return np.asarray(np.where(picture > 255 - _NEAR_BLACK, np.maximum(lit, reference), lit))


def _distance(one: Floats, other: Floats) -> Floats:
    apart = np.abs(one - other)
    return np.asarray(np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2]))


def _edges(picture: Floats) -> Floats:
    down, across = np.gradient(picture, axis=(0, 1))
    return _distance(np.hypot(down, across), np.zeros(3, np.float32))


def _noise(steps: Floats, deviations: Floats) -> Floats:
    """Leaves are never at rest. A busy lane is, between the cars, but a few pictures cannot show that."""
    if len(steps) < FEWEST_PICTURES:
        return np.full(steps.shape[1:], np.median(steps[:-1] if len(steps) > 1 else steps), np.float32)
    return np.asarray(ndimage.maximum_filter(np.minimum(*np.quantile([steps, deviations], 0.4, axis=1)), 3))
