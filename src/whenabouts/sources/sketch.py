"""Vectors at one bit for each number.

The bits are signs after a fixed rotation, as in RaBitQ (Gao and Long 2024). That treats all directions alike, so a rare
query loses no more than a common one.
"""

import numkong
import numpy as np

from whenabouts.core.types import Floats

_PLANES = 3  # of bits, for a query


def sketch_of(vectors: Floats) -> tuple[np.ndarray, Floats]:
    """Bits (vectors, width / 8) and scales (vectors,). A vector is about its scale times its signs, rotated back."""
    rotated = _rotated(vectors)
    scales = np.vecdot(rotated, rotated) / np.maximum(np.abs(rotated).sum(axis=1), 1e-9)  # so products have no bias
    return np.packbits(rotated > 0, axis=1), scales


class SignProducts:
    """Multiplies vectors with signs. Each is a weighted sum of a few rows of signs itself, so counting bits does it."""

    def __init__(self, vectors: Floats) -> None:
        rest, planes, weights = _rotated(vectors), [], []
        for _ in range(_PLANES):
            planes.append(rest > 0)
            weights.append(np.abs(rest).mean(axis=1))
            rest = rest - np.where(planes[-1], 1, -1) * weights[-1][:, None]
        self._planes, self._width = np.packbits(np.concatenate(planes), axis=1), vectors.shape[1]
        self._weights = np.array(weights, np.float32)[..., None]  # (planes, vectors, 1)

    def __call__(self, bits: np.ndarray) -> Floats:
        """(vectors, sketched vectors)"""
        unequal = np.asarray(numkong.cdist(self._planes, bits, metric="hamming", dtype="uint1", out_dtype="float32"))
        return np.asarray((self._weights * (self._width - 2 * unequal.reshape(_PLANES, -1, len(bits)))).sum(axis=0))


def _rotated(vectors: Floats) -> Floats:
    """Flips some signs and takes the Hartley transform, which keeps products and needs no stored matrix."""
    flips = np.where(np.sin(np.arange(vectors.shape[1]) ** 2 + 0.5) > 0, 1, -1).astype(np.float32)
    spectrum = np.fft.fft(vectors * flips, norm="ortho")
    return np.asarray(spectrum.real - spectrum.imag)
