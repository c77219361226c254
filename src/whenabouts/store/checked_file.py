"""A safetensors file whose metadata has a version, a JSON header, and a CRC of that header and the tensors."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from whenabouts.core.files import refuse_newer, write_atomically

Tensors = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class CheckedFormat:
    version: int
    header_key: str  # in the metadata
    tensor_names: tuple[str, ...] = ()  # in the order of the CRC

    def write(self, path: Path, header: object, tensors: Tensors) -> None:
        text = json.dumps(header)
        metadata = {"version": str(self.version), self.header_key: text, "crc32": self._checksum(text, tensors)}
        write_atomically(path, save(dict(tensors), metadata))

    def read(self, path: Path) -> tuple[Any, Tensors] | None:
        """The header and the tensors, or None if the file is missing or damaged."""
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                refuse_newer(path, int(metadata["version"]), self.version)
                tensors = {name: file.get_tensor(name) for name in self.tensor_names}
            if metadata["crc32"] != self._checksum(metadata[self.header_key], tensors):
                return None
        except (OSError, SafetensorError, KeyError, ValueError):
            return None
        return json.loads(metadata[self.header_key]), tensors

    def _checksum(self, header: str, tensors: Tensors) -> str:
        crc = zlib.crc32(header.encode())
        for name in self.tensor_names:
            crc = zlib.crc32(tensors[name].tobytes(), crc)
        return f"{crc:08x}"
