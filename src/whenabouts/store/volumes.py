"""Tells a folder from another that has come to its path, as when one card is mounted in place of another."""

import os
from contextlib import suppress
from pathlib import Path

from whenabouts.core.files import short_hash

UNKNOWN = "-"

_BY_UUID = Path("/dev/disk/by-uuid")


def folder_mark(folder: Path, device: int) -> str:
    """The same for as long as it is the same folder. `UNKNOWN` if that cannot be told, or it is on another device."""
    try:
        stat = folder.stat()
        volume = os.statvfs(folder) if hasattr(os, "statvfs") else None  # on Windows, the device is a serial number
    except OSError:
        return UNKNOWN
    if stat.st_dev != device:
        return UNKNOWN
    name, number = _uuid(device) or (volume and volume.f_fsid) or device, stat.st_ino
    if volume and volume.f_files <= 1:  # such as FAT, which numbers its folders anew at each mount
        if isinstance(name, str):
            number = 0
        elif name & 0xFFFFFFFF == device and os.path.ismount(folder):  # that names the reader, and not the card
            return UNKNOWN
    return short_hash(f"{name} {number} {getattr(stat, 'st_birthtime', '')}")[:12]


def _uuid(device: int) -> str | None:
    with suppress(OSError):
        return next((link.name for link in _BY_UUID.iterdir() if link.stat().st_rdev == device), None)
    return None
