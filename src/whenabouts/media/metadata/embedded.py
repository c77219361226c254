"""Reads the metadata in a video that FFmpeg passes over."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from whenabouts.media.metadata import documents

_DESCRIPTIONS = (b"meta", b"udta", b"uuid")
_MOST_BYTES, _MOST_BOXES = 1024 * 1024, 64
_HEADER_BYTES = 8
_BUFFER_BYTES = 4096  # MediaInfo misses the time in a file that fits in one buffer


def from_boxes(path: Path) -> dict[str, str]:
    """From the XML, or the thumbnail's Exif, that a camera puts in an MP4 or MOV."""
    tags: dict[str, str] = {}
    with path.open("rb") as file, suppress(struct.error):
        for content in _descriptions(file, 0, os.fstat(file.fileno()).st_size):
            tags = documents.from_exif(content) | tags
            tags = (documents.from_xml(content) if b"xmlns" in content else {}) | tags
    return tags


def from_stream(path: Path) -> dict[str, str]:
    """From the picture stream, where AVCHD, HDV and DV camcorders write."""
    from pymediainfo import MediaInfo

    with path.open("rb") as file:  # given a name, it would follow references to other files
        general = MediaInfo.parse(
            file, parse_speed=0, buffer_size=_BUFFER_BYTES, encoding_errors="replace"
        ).general_tracks[0]
    # DV has two digits for the year, and began in 1995.
    time = re.sub(r"^19(?=[0-8])", "20", str(general.recorded_date or "")).replace(" UTC", "Z")
    tags = {
        "recorded": time,
        "make": general.encoded_hardware_companyname or general.encoded_application_companyname,
        "model": general.encoded_hardware_name or general.encoded_application_name,
    }
    return {name: str(value) for name, value in tags.items() if value} if time else {}


def _descriptions(file: BinaryIO, place: int, end: int, is_outermost: bool = True) -> Iterator[bytes]:
    for _ in range(_MOST_BOXES):
        if place + _HEADER_BYTES > end:
            return
        file.seek(place)
        size, kind = struct.unpack(">I4s", file.read(_HEADER_BYTES))
        if (size := struct.unpack(">Q", file.read(8))[0] if size == 1 else size) < _HEADER_BYTES:
            return
        if kind == b"moov" and is_outermost:
            yield from _descriptions(file, file.tell(), min(place + size, end), is_outermost=False)
        elif kind in _DESCRIPTIONS:
            yield file.read(min(size - _HEADER_BYTES, _MOST_BYTES))
        place += size
