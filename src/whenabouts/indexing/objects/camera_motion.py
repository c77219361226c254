"""Tells whether two pictures were taken from the same place, whatever the light and whoever is in them."""

import numpy as np
from PIL import Image

from whenabouts.core.types import Floats, Pixels

_BLOCKS, _BLOCK_SIDE = 8, 12
_TEXTURE = 2.0  # levels of 255 from pixel to pixel: a block with less is flat, and says nothing
_SAME_EDGES = 0.6  # the correlation of a block's gradients
_LEAST_SHARE = 0.3  # of the textured blocks; a crowd or a lorry may hide the rest
_MOSTLY_FLAT = 0.5  # as bare asphalt is, where only what passes has edges
_SAME_LAYOUT = 0.13  # of a block's brightness
_MOST_SHIFT = 16  # pixels, of 96
_BLACK = 20  # bars beside a picture are the same in every shot


class View:
    def __init__(self, pixels: Pixels) -> None:
        side = _BLOCKS * _BLOCK_SIDE
        grey = np.asarray(Image.fromarray(pixels).convert("L").resize((side, side), Image.Resampling.BOX), np.float32)
        self._brightness, self._gradients = _in_blocks(grey).mean(axis=1), np.gradient(grey)
        self._phases = np.fft.rfft2((grey - grey.mean()) * np.outer(*[np.hanning(side)] * 2))
        self._phases /= np.abs(self._phases) + 1

    def matches(self, other: "View") -> bool:
        """A camera may shake, or be put back a little to one side."""
        if self._has_layout_of(other) or self._matches_at(other, (0, 0)):
            return True
        around = np.arange(-_MOST_SHIFT, _MOST_SHIFT + 1)
        peaks = np.fft.irfft2(other._phases * self._phases.conj())[np.ix_(around, around)]
        down, across = around[list(np.unravel_index(peaks.argmax(), peaks.shape))]
        return self._matches_at(other, (down, across))

    def _has_layout_of(self, other: "View") -> bool:
        """A plain wall has too few edges to tell by."""
        lit = np.maximum(self._brightness, other._brightness) > _BLACK
        ratios = np.log((self._brightness + 1) / (other._brightness + 1))[lit]
        return bool(lit.any() and np.quantile(np.abs(ratios - np.median(ratios)), 0.6) < _SAME_LAYOUT)

    def _matches_at(self, other: "View", shift: tuple[int, int]) -> bool:
        ours, theirs = self._edges(shift), other._edges((0, 0))
        textures = [np.sqrt(2 * (one**2).mean(axis=1)) for one in (ours, theirs)]
        lit = np.maximum(self._brightness, other._brightness) > _BLACK
        textured = lit & (np.maximum(*textures) > _TEXTURE)
        correlations = 2 * (ours * theirs).mean(axis=1) / (textures[0] * textures[1] + 1e-6)
        same = textured & (correlations > _SAME_EDGES)
        return bool(same.sum() >= _LEAST_SHARE * textured.sum() or (lit & ~textured).sum() >= _MOSTLY_FLAT * lit.sum())

    def _edges(self, shift: tuple[int, int]) -> Floats:
        return np.concatenate([_in_blocks(np.roll(one, shift, (0, 1))) for one in self._gradients], axis=1)


def _in_blocks(picture: Floats) -> Floats:
    """(blocks, pixels)"""
    return picture.reshape(_BLOCKS, _BLOCK_SIDE, _BLOCKS, _BLOCK_SIDE).swapaxes(1, 2).reshape(_BLOCKS**2, -1)
