"""Undoes a camera's shake, so that what stands still stays in one place."""

from collections.abc import Sequence

import cv2
import numpy as np

from whenabouts.core.types import Floats, Pixels

_PART_SIDE, _CORNERS, _FEWEST_CORNERS = 32, 4, 12
_AGREEING = 0.3  # of the corners; the rest may be on what moves
_LEAST_SHIFT, _MOST_SHIFT = 0.4, 0.2  # pixels; and of the picture's width


class Steadier:
    def __init__(self, reference: Pixels) -> None:
        self._reference = _evened(reference)
        # So many in each part of the picture, or a tree in the wind would have them all.
        found = cv2.goodFeaturesToTrack(self._reference, 0, 0.01, 6)
        corners = np.zeros((0, 1, 2), np.float32) if found is None else np.asarray(found, np.float32)
        parts = (corners[:, 0] // _PART_SIDE) @ (1, 100)
        self._corners = corners[[at for part in np.unique(parts) for at in np.flatnonzero(parts == part)[:_CORNERS]]]

    def warp_for(self, picture: Pixels) -> Floats | None:
        """(2, 3) from the reference to the picture, in fractions of each. None if they agree, or cannot be compared."""
        if len(self._corners) < _FEWEST_CORNERS:
            return None
        evened, size = _evened(picture), np.array(picture.shape[1::-1])
        if (warp := self._fitted(evened, (0, 0))) is None:  # it may have jumped further than the flow reaches
            warp = self._fitted(
                evened, cv2.phaseCorrelate(self._reference.astype(np.float32), evened.astype(np.float32))[0]
            )
        if warp is None:
            return None
        shift = np.abs(self._corners @ warp[:, :2].T + warp[:, 2] - self._corners).max()
        return warp * np.append(size, 1) / size[:, None] if _LEAST_SHIFT < shift < _MOST_SHIFT * size[0] else None

    def _fitted(self, evened: Pixels, guess: Sequence[float]) -> Floats | None:
        start, flags = self._corners + np.array(guess, np.float32), cv2.OPTFLOW_USE_INITIAL_FLOW
        found, is_found, _ = cv2.calcOpticalFlowPyrLK(
            self._reference, evened, self._corners, start, maxLevel=1, flags=flags
        )
        ours, theirs = (one[is_found.ravel() > 0, 0] for one in (self._corners, found))
        if len(ours) < _FEWEST_CORNERS:
            return None
        if (np.abs(theirs - ours).max(axis=1) < _LEAST_SHIFT).sum() >= _AGREEING * len(self._corners):
            return np.eye(2, 3)
        warp, agrees = cv2.estimateAffinePartial2D(ours, theirs, ransacReprojThreshold=0.8)
        is_sure = warp is not None and agrees.sum() >= max(_AGREEING * len(self._corners), _FEWEST_CORNERS)
        return np.asarray(warp) if is_sure else None


def steadied(picture: Pixels, warp: Floats | None) -> Pixels:
    if warp is None:
        return picture
    size, flags = picture.shape[1::-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    in_pixels = warp * np.array(size)[:, None] / np.append(size, 1)
    return np.asarray(cv2.warpAffine(picture, in_pixels, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def always_in_view(warps: Sequence[Floats | None], size: tuple[int, int]) -> np.ndarray:
    """A mask of the part that the camera has in all of its pictures, wherever it has swung."""
    corners = np.array([[0.0, 0.0], [1.0, 1.0]])
    seen = [corners if one is None else (corners - one[:, 2]) @ np.linalg.inv(one[:, :2]).T for one in warps]
    (left, top), (right, bottom) = np.max(seen, axis=0)[0] * size, np.min(seen, axis=0)[1] * size
    rows, columns = np.ogrid[: size[1], : size[0]]
    return np.asarray((columns >= left) & (columns + 1 <= right) & (rows >= top) & (rows + 1 <= bottom))


def _evened(picture: Pixels) -> Pixels:
    """In grey, and the same at any exposure."""
    return np.asarray(cv2.equalizeHist(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)))
