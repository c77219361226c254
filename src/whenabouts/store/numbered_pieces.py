"""Dates the numbered files that all have the time at which their recording began."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from whenabouts.media.metadata.capture import Capture
from whenabouts.store.indexed_video import IndexedVideo

_GOPRO = re.compile(r"(?:GOPR|G[HXPS](?P<number>\d\d))(?P<name>\d{4})", re.IGNORECASE)
_COUNTED = re.compile(r"(?P<name>.+)[-_. ](?P<number>0\d{2,3})")  # as programs that split a file count


def may_be_a_piece(path: Path, capture: Capture) -> bool:
    """Its own time may then be later than it says."""
    return _numbered(path, capture) is not None


def with_piece_times(videos: Sequence[IndexedVideo]) -> Iterator[IndexedVideo]:
    """A GoPro's chapters follow one another. Others may be pieces or channels, so the later keep only their day."""
    pieces: dict[tuple[object, ...], list[tuple[int, IndexedVideo]]] = {}
    for video in videos:
        if name := _numbered(video.path, video.capture):
            key = name.re is _GOPRO, video.path.parent, name["name"], video.capture.start
            pieces.setdefault(key, []).append((int(name["number"] or 0), video))
        else:
            yield video
    for (is_gopro, *_), files in pieces.items():
        elapsed, first = 0.0, min(number for number, _ in files)
        for number, video in sorted(files, key=lambda pair: pair[0]):
            capture = video.capture
            assert capture.start
            if is_gopro:
                capture = replace(capture, start=capture.start + timedelta(seconds=elapsed))
            elif number > first:
                capture = capture.only_the_day()
            yield video if capture is video.capture else replace(video, capture=capture)
            elapsed += video.duration * capture.speed


def _numbered(path: Path, capture: Capture) -> re.Match[str] | None:
    if not capture.start:
        return None
    return _GOPRO.fullmatch(stem := path.stem) or (_COUNTED.fullmatch(stem) if capture.named_time else None)
