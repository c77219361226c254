"""Reads a model's weights by the names that transformers gives them."""

import copy
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it gives NumPy the bfloat16 that some models are saved in)
import numpy as np
from safetensors import SafetensorError, safe_open

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Floats
from whenabouts.encoders.originals import weight_files


class Weights:
    """All of them, or those under a prefix: `(weights / "encoder.layers" / 0)["fc1.weight"]`."""

    def __init__(self, folder: Path) -> None:
        self._prefix, self._stored = "", dict[str, Any]()
        for file in weight_files(folder):
            try:
                tensors = safe_open(file, "numpy")
            except SafetensorError as error:
                raise ModelError(f"{file} is damaged: {error}") from error
            self._stored |= {_usual_name(key): tensors.get_slice(key) for key in tensors.keys()}  # noqa: SIM118

    def __truediv__(self, part: str | int) -> "Weights":
        inner = copy.copy(self)
        inner._prefix += f"{part}."
        return inner

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._stored

    def __getitem__(self, name: str) -> Floats:
        return self.rows(name, slice(None) if self.shape(name) else ...)

    def rows(self, name: str, rows: Any) -> Floats:
        return np.asarray(self._tensor(name)[rows], np.float32)

    def shape(self, name: str) -> list[int]:
        return list(self._tensor(name).get_shape())

    def names(self) -> list[str]:
        return [name.removeprefix(self._prefix) for name in self._stored if name.startswith(self._prefix)]

    def _tensor(self, name: str) -> Any:
        if name not in self:
            raise ModelError(f"its weights are incomplete: {self._prefix}{name} is missing")
        return self._stored[self._prefix + name]


def _usual_name(key: str) -> str:
    """A BERT may be saved with its head for training, or with TensorFlow's names."""
    key = key.removeprefix("bert.")
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
