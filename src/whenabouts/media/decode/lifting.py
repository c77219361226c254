"""Brightens an underexposed picture, in which no model would see anything."""

import numpy as np

from whenabouts.core.types import Pixels

_LEVELS, _TARGETS = (0.07, 0.16), (0.45, 0.16)  # where the brighter third of a picture begins, before and after
_LEAST_GAMMA = 0.22
_FLAT = 2  # levels of 255: a title on black, or a screen of one colour, has nothing to bring out
_SAMPLED_ROWS = 32


def lift_for(pixels: Pixels) -> Pixels | None:
    """What each level becomes, or None unless the picture is dark. It changes smoothly, so that dusk has no step."""
    step = max(len(pixels) // _SAMPLED_ROWS, 1)
    levels = np.sort(pixels[::step, ::step].max(axis=2), axis=None)
    darkest, low, high = (int(levels[int(share * len(levels))]) for share in (0.02, 0.15, 0.7))
    if high - low < _FLAT or (level := high / 255) >= _LEVELS[-1]:
        return None
    black = np.interp(level, _LEVELS, (0.7 * darkest, 0))  # or a sensor's offset would become a grey veil
    gamma = np.log(np.interp(level, _LEVELS, _TARGETS)) / np.log((high - black) / (255 - black))
    shares = ((np.arange(256) - black) / (255 - black)).clip(0)
    return np.asarray(np.rint(255 * shares ** max(gamma, _LEAST_GAMMA)), np.uint8)


def lifted(pixels: Pixels, like: Pixels | None = None) -> Pixels:
    """By as much as `like` would be, which is the same picture at another size."""
    lift = lift_for(pixels if like is None else like)
    return pixels if lift is None else np.asarray(lift[pixels])
