"""Reads the time and the camera from what cameras and photo libraries write, in a video or beside it.

Each reader gives any of `recorded` (ISO 8601), `make`, `model` and `speed`. Nothing else is kept, and so no place is.
"""

import json
import re
import struct
import warnings
from contextlib import suppress
from datetime import UTC, datetime

_LONGEST = 100  # characters
# As an attribute or as an element. No parser is used, since a document lies amid other bytes and may be cut off.
_VALUE = r"""(?:\s+value)?\s*(?:=\s*["']|>)\s*([^"'<>]{1,100})"""
_IN_XML = {
    "recorded": ("exif:DateTimeOriginal", "photoshop:DateCreated", "StartDate", "CreationDate"),
    "make": ("tiff:Make", "manufacturer", "Manufacturer"),
    "model": ("tiff:Model", "modelName", "ModelName"),
    "taken": ("captureFps",),
    "shown": ("formatFps",),
}
_MAKE, _MODEL, _EXIF, _ORIGINAL, _ORIGINAL_ZONE = 0x10F, 0x110, 0x8769, 0x9003, 0x9011
_EXIF_START = re.compile(rb"\xff\xe1(..)Exif\0\0", re.DOTALL)


def from_xml(content: bytes) -> dict[str, str]:
    """XMP, or the clip's description that Sony, Panasonic and Canon write."""
    text, tags = content.decode(errors="replace"), {}
    if "xmpMM:Pantry" in text:  # an editor's export, which describes the clips that it was made from
        return {}
    for tag, names in _IN_XML.items():
        if found := next(filter(None, (re.search(rf"[<\s]{name}{_VALUE}", text) for name in names)), None):
            tags[tag] = found[1].strip()
    with suppress(KeyError, ValueError, ZeroDivisionError):
        taken, shown = (float(tags.pop(name).rstrip("pi")) for name in ("taken", "shown"))
        tags["speed"] = f"{shown / taken:g}"
    return tags


def from_exif(content: bytes) -> dict[str, str]:
    """Of the first JPEG in these bytes, such as a camera's thumbnail."""
    if not (found := _EXIF_START.search(content)):
        return {}
    return from_exif_block(content[found.end() :][: int.from_bytes(found[1])])


def from_exif_block(block: bytes) -> dict[str, str]:
    from PIL import Image

    with suppress(OSError, ValueError, SyntaxError, TypeError, struct.error), warnings.catch_warnings(action="ignore"):
        (exif := Image.Exif()).load(block)
        own = exif.get_ifd(_EXIF)
        make, model, time, zone = (
            str(value or "").strip("\0 ")[:_LONGEST]
            for value in (exif.get(_MAKE), exif.get(_MODEL), own.get(_ORIGINAL), own.get(_ORIGINAL_ZONE))
        )
        tags = {"recorded": time and time.replace(":", "-", 2) + zone.strip(" :"), "make": make, "model": model}
        return {name: value for name, value in tags.items() if value}
    return {}


def from_takeout(content: bytes) -> dict[str, str]:
    """Google Photos' JSON. Its other time is that of the upload."""
    with suppress(ValueError, TypeError, KeyError, OverflowError, OSError, RecursionError):
        seconds = int(json.loads(content)["photoTakenTime"]["timestamp"])
        return {"recorded": datetime.fromtimestamp(seconds, UTC).isoformat()}
    return {}


def from_moi(content: bytes) -> dict[str, str]:
    """What a camcorder writes beside a .MOD or .TOD file."""
    with suppress(ValueError, struct.error):
        version, year, month, day, hour, minute, milliseconds = struct.unpack_from(">2s4xH4BH", content)
        if version == b"V6":
            return {"recorded": datetime(year, month, day, hour, minute, milliseconds // 1000).isoformat()}
    return {}
