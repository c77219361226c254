"""How each frame was filmed, as far as its vector cannot tell."""

import numpy as np
from numpy.typing import NDArray

# Speeds are in fractions of the picture a second, and NaN where they could not be measured.
CAMERAWORK = np.dtype(
    [
        ("pan", "<f2"),  # to the right
        ("tilt", "<f2"),  # down
        ("zoom", "<f2"),  # in
        ("shake", "<f2"),  # by how much its speed changes within a second
        ("colour", "<f2"),  # from 0 for grey to 1
    ]
)
Camerawork = NDArray[np.void]


def unmeasured(frames: int) -> Camerawork:
    return np.full((frames, CAMERAWORK.itemsize // 2), np.nan, np.float16).view(CAMERAWORK)[:, 0]
