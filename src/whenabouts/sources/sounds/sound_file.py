"""A video's sounds, and their safetensors file beside its tracks. docs/architecture.md gives the format."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Floats
from whenabouts.store.checked_file import CheckedFormat

NAME = "sounds"  # in place of an encoder's id
STEP_SECONDS = 0.5

_FULL, _LEAST = 255, 4  # levels; less is not kept
_FORMAT = CheckedFormat(version=1, header_key="sounds", tensor_names=("steps", "kinds", "levels"))


@dataclass(frozen=True, eq=False)
class Sounds:
    """The scores that are not next to nothing: `levels[i]` is that of class `kinds[i]` in step `steps[i]`."""

    classes: tuple[str, ...]
    length: int  # steps; 0 if the file has no sound
    steps: NDArray[np.uint32]
    kinds: NDArray[np.uint16]
    levels: NDArray[np.uint8]

    @classmethod
    def of(cls, levels: NDArray[np.uint8], classes: tuple[str, ...]) -> "Sounds":
        # levels: (steps, classes)
        steps, kinds = np.nonzero(levels >= _LEAST)
        return cls(classes, len(levels), steps.astype(np.uint32), kinds.astype(np.uint16), levels[steps, kinds])

    @classmethod
    def joined(cls, parts: Sequence["Sounds"]) -> "Sounds":
        """One after another. Of no parts, it is that of a file with no sound."""
        parts = parts or [cls.of(np.zeros((0, 0), np.uint8), ())]
        *firsts, length = accumulate((one.length for one in parts), initial=0)
        steps = np.concatenate([one.steps + first for one, first in zip(parts, firsts, strict=True)])
        kinds, levels = np.concatenate([one.kinds for one in parts]), np.concatenate([one.levels for one in parts])
        return cls(parts[0].classes, length, steps, kinds, levels)

    @property
    def scores(self) -> Floats:
        return self.levels / np.float32(_FULL)


def as_levels(scores: Floats) -> NDArray[np.uint8]:
    return np.asarray(np.rint(scores.clip(0, 1) * _FULL), np.uint8)


def write_sounds(path: Path, sounds: Sounds) -> None:
    tensors = {name: getattr(sounds, name) for name in _FORMAT.tensor_names}
    _FORMAT.write(path, {"classes": sounds.classes, "length": sounds.length}, tensors)


def read_sounds(path: Path) -> Sounds | None:
    """None if the file is missing or damaged."""
    if not (stored := _FORMAT.read(path)):
        return None
    header, tensors = stored
    return Sounds(tuple(header["classes"]), header["length"], **tensors)
