"""Tells whether two pictures were taken from the same place, whatever the light and whoever is in them."""

import numpy as np
from PIL import Image

from whenabouts.core.types import Floats, Pixels

_BLOCKS, _BLOCK_SIDE = 8, 12
_TEXTURE = 2.0  # levels of 255 from pixel to pixel: a block with less is flat, and says nothing
_SAME_EDGES = 0.6  # the correlation of a block's gradients
_LEAST_SHARE = 0.3  # of the textured blocks; a crowd or a lorry may hide the rest
_MOSTLY_FLAT = 0.5  # as bare asphalt is, where only what passes has edges
_BLACK = 20  # bars beside a picture are the same in every shot


class View:
    def __init__(self, pixels: Pixels) -> None:
        side = _BLOCKS * _BLOCK_SIDE
        grey = np.asarray(Image.fromarray(pixels).convert("L").resize((side, side), Image.Resampling.BOX), np.float32)
        self._brightness = _in_blocks(grey).mean(axis=1)
        self._edges = np.concatenate([_in_blocks(np.gradient(grey, axis=axis)) for axis in (0, 1)], axis=1)
        self._texture = np.sqrt(2 * (self._edges**2).mean(axis=1))

    def matches(self, other: "View") -> bool:
        lit = np.maximum(self._brightness, other._brightness) > _BLACK
        textured = lit & (np.maximum(self._texture, other._texture) > _TEXTURE)
        correlations = 2 * (self._edges * other._edges).mean(axis=1) / (self._texture * other._texture + 1e-6)
        same = textured & (correlations > _SAME_EDGES)
        return bool(same.sum() >= _LEAST_SHARE * textured.sum() or (lit & ~textured).sum() >= _MOSTLY_FLAT * lit.sum())


def _in_blocks(picture: Floats) -> Floats:
    """(blocks, pixels)"""
    return picture.reshape(_BLOCKS, _BLOCK_SIDE, _BLOCKS, _BLOCK_SIDE).swapaxes(1, 2).reshape(_BLOCKS**2, -1)
