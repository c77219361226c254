"""A track as one immutable safetensors file. docs/architecture.md gives the format."""

import json
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from whenabouts.core.camerawork import CAMERAWORK
from whenabouts.core.files import refuse_newer, write_atomically
from whenabouts.core.objects import SIGHTING, Objects
from whenabouts.core.types import Floats, ResumePoint, Track
from whenabouts.store.regions import sightings_from

FORMAT_VERSION = 5
SUFFIX = ".safetensors"
_TENSORS = ("times_ms", "mean", "scales", "codes")
_CAMERA_TENSORS = ("regions", "sightings", "backgrounds", *(f"foreground_{one}" for one in _TENSORS[1:]), "tiles")
_OPTIONAL_TENSORS = (*_CAMERA_TENSORS, "camerawork")


@dataclass(frozen=True)
class Packing:
    """Vector `i` is `mean + scales[i] * codes[i]`, and the codes begin at this byte of the file."""

    mean: Floats
    scales: Floats
    codes_at: int


def write_track(path: Path, track: Track, encoder_name: str, video: str | None = None) -> None:
    """A checkpoint names its `video`."""
    tensors = {"times_ms": np.round(track.times * 1000).astype(np.uint32), **_packed(track.vectors)}
    if objects := track.objects:
        tensors |= {"sightings": objects.sightings.view(np.uint8), "backgrounds": objects.backgrounds}
        tensors |= _packed(objects.vectors, "foreground_") | ({"tiles": objects.tiles} if len(objects.tiles) else {})
    if track.camerawork is not None:
        tensors["camerawork"] = np.ascontiguousarray(track.camerawork).view(np.uint8)
    header = json.dumps(
        {
            "encoder": track.encoder,
            "encoder_name": encoder_name,
            "duration": round(track.duration, 3),
            "warnings": track.warnings,
            "is_quick": track.is_quick,
            "resume": track.resume and asdict(track.resume),
        }
        | ({"classes": objects.classes, "aspect": objects.aspect} if objects else {})
        | ({"video": video} if video else {})
    )
    metadata = {"version": str(FORMAT_VERSION), "header": header, "crc32": _checksum(header, tensors)}
    write_atomically(path, save(tensors, metadata))


def read_track(path: Path) -> Track | None:
    """None if the file is missing or damaged."""
    if not (stored := _read(path)):
        return None
    header, tensors = stored
    times, objects = tensors["times_ms"] / 1000, None
    if "backgrounds" in tensors:
        pictures = tensors["backgrounds"], _unpacked(tensors, "foreground_")
        if "regions" in tensors:
            objects = Objects(sightings_from(tensors["regions"], np.append(times, header["duration"])), *pictures)
        else:
            objects = Objects(
                tensors["sightings"].view(SIGHTING), *pictures, tuple(header["classes"]), header["aspect"]
            )
            objects = replace(objects, tiles=tensors.get("tiles", objects.tiles))
    if resume := header.get("resume"):
        resume = ResumePoint(**resume | {"frame_times": tuple(resume["frame_times"])})
    facts = header["duration"], header["encoder"], tuple(header["warnings"])
    camerawork = tensors["camerawork"].view(CAMERAWORK) if "camerawork" in tensors else None
    return Track(times, _unpacked(tensors), *facts, objects, header.get("is_quick", False), resume, camerawork)


def read_header(path: Path) -> dict[str, Any] | None:
    stored = _read(path)
    return stored[0] if stored else None


def read_packing(path: Path) -> Packing | None:
    if not (stored := _read(path)):
        return None
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        first, _ = json.loads(file.read(size))["codes"]["data_offsets"]
    return Packing(stored[1]["mean"], stored[1]["scales"], 8 + size + first)


def _packed(vectors: Floats, prefix: str = "") -> dict[str, np.ndarray]:
    # Pictures of one video are much alike, so what is left after their mean loses little in int8.
    mean = vectors.mean(axis=0, dtype=np.float32)
    rest = vectors - mean
    scales = np.maximum(np.abs(rest).max(axis=1) / 127, 1e-6).astype(np.float16)
    codes = np.clip(np.round(rest / scales[:, None]), -127, 127).astype(np.int8)
    return {f"{prefix}mean": mean, f"{prefix}scales": scales, f"{prefix}codes": codes}


def _unpacked(tensors: dict[str, Any], prefix: str = "") -> Floats:
    vectors = tensors[f"{prefix}codes"].astype(np.float32)  # then in place, since a large search reads hundreds
    vectors *= tensors[f"{prefix}scales"][:, None].astype(np.float32)
    vectors += tensors[f"{prefix}mean"]
    vectors /= np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[:, None]
    return np.asarray(vectors)


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]] | None:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            refuse_newer(path, int(metadata["version"]), FORMAT_VERSION)
            names = *_TENSORS, *set(_OPTIONAL_TENSORS).intersection(file.keys())
            tensors = {name: file.get_tensor(name) for name in names}
        if metadata["crc32"] != _checksum(metadata["header"], tensors):
            return None
    except (OSError, SafetensorError, KeyError, ValueError):
        return None
    return json.loads(metadata["header"]) | {"version": int(metadata["version"])}, tensors


def _checksum(header: str, tensors: dict[str, Any]) -> str:
    crc = zlib.crc32(header.encode())
    for name in filter(tensors.__contains__, _TENSORS + _OPTIONAL_TENSORS):
        crc = zlib.crc32(np.ascontiguousarray(tensors[name]).data, crc)
    return f"{crc:08x}"
