"""Tells videos from the other files in a folder, by name alone."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from whenabouts.core.errors import VideoError

RAW_SUFFIXES = frozenset({".ari", ".arx", ".braw", ".crm", ".nev", ".r3d"})
VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv", ".h264", ".h265",
    ".hevc", ".insv", ".m2t", ".m2ts", ".m2v", ".m4v", ".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg", ".mts",
    ".mxf", ".ogv", ".qt", ".rm", ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv", ".y4m",
})  # fmt: skip


def refuse_camera_raw(path: Path) -> None:
    if path.suffix.lower() in RAW_SUFFIXES:
        raise VideoError(f"{path}: camera raw cannot be decoded; export proxies (H.264 or ProRes) and use those")


def walk(folder: Path, on_error: Callable[[VideoError], None]) -> Iterator[Path]:
    """The videos under a folder. Camera raw is included, so that it is reported rather than passed over."""

    def report(error: OSError) -> None:
        on_error(VideoError(f"{error.filename}: {error.strerror}"))

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=report, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:  # a link has led back
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in VIDEO_SUFFIXES | RAW_SUFFIXES:
                yield Path(parent, name)
