"""Carries a 360° video's projection into an MP4, in the boxes of Spherical Video V2. PyAV cannot write them."""

import os
import struct
from dataclasses import dataclass
from pathlib import Path

from av.sidedata.sidedata import Type
from av.video.frame import VideoFrame

UNSTITCHED_SUFFIXES = (".360", ".insv")  # GoPro and Insta360 originals, which only their makers' programs stitch

_MAPPING = struct.Struct("=4i5I")  # FFmpeg's AVSphericalMapping
_EQUIRECTANGULAR, _CUBEMAP, _TILE, _HALF, _FLAT = range(5)
_QUARTER = 2**30  # of the width, as a 0.32 fixed-point number
_STEREO_MODES = {1: 2, 2: 1}  # side by side and top to bottom: FFmpeg's numbers, and the box's
_PATH_TO_CODEC = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1")
_HEADER_BYTES, _STSD_FIELD_BYTES = 8, 8


@dataclass(frozen=True)
class Projection:
    boxes: bytes | None  # None if an MP4 has no way to state it


def read_projection(path: Path, frame: VideoFrame) -> Projection | None:
    """None for an ordinary picture."""
    found = {kind: bytes(one) for kind, one in frame.side_data.items() if kind in (Type.SPHERICAL, Type.STEREO3D)}
    if Type.SPHERICAL not in found:
        return Projection(None) if path.suffix.lower() in UNSTITCHED_SUFFIXES else None
    kind, yaw, pitch, roll, left, top, right, bottom, padding = _MAPPING.unpack_from(found[Type.SPHERICAL])
    if kind in (_EQUIRECTANGULAR, _TILE):
        mapping = _full_box(b"equi", struct.pack(">4I", top, bottom, left, right))
    elif kind == _HALF:
        mapping = _full_box(b"equi", struct.pack(">4I", 0, 0, _QUARTER, _QUARTER))
    elif kind == _CUBEMAP:
        mapping = _full_box(b"cbmp", struct.pack(">2I", 0, padding))
    else:
        return None if kind == _FLAT else Projection(None)
    pose = _full_box(b"prhd", struct.pack(">3i", yaw, pitch, roll))
    boxes = _box(b"sv3d", _full_box(b"svhd", b"Whenabouts\0") + _box(b"proj", pose + mapping))
    if Type.STEREO3D in found and (mode := _STEREO_MODES.get(struct.unpack_from("=i", found[Type.STEREO3D])[0])):
        boxes = _full_box(b"st3d", bytes([mode])) + boxes
    return Projection(boxes)


def add_projection(path: Path, boxes: bytes) -> None:
    """To the first track. The file's index must come last, so that no picture moves when the index grows."""
    with path.open("r+b") as file:
        place, parents = 0, []
        for wanted in _PATH_TO_CODEC:
            while True:
                file.seek(place)
                size, kind = struct.unpack(">I4s", file.read(_HEADER_BYTES))
                if kind == wanted:
                    break
                place += size if size > 1 else struct.unpack(">Q", file.read(8))[0]
            parents.append((place, size))
            place += _HEADER_BYTES + (_STSD_FIELD_BYTES if kind == b"stsd" else 0)
        file.seek(sum(parents[-1]))
        rest = file.read()
        file.seek(-len(rest), os.SEEK_END)
        file.write(boxes + rest)
        for place, size in parents:
            file.seek(place)
            file.write(struct.pack(">I", size + len(boxes)))


def _box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I4s", _HEADER_BYTES + len(content), kind) + content


def _full_box(kind: bytes, content: bytes) -> bytes:
    return _box(kind, bytes(4) + content)  # version 0, no flags
