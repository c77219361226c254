"""Moments as video files."""

import re
from collections.abc import Sequence
from pathlib import Path

from whenabouts.core.types import Match
from whenabouts.media.cutting import write_reel

_NAME_BYTES = 120


def clip_paths(folder: Path, matches: Sequence[Match]) -> list[Path]:
    """Numbered in the matches' order, with names that every system accepts."""
    digits = max(2, len(str(len(matches))))
    return [
        folder / f"{number:0{digits}}_{_plain(match.video.stem)}_{match.start:.1f}-{match.end:.1f}s.mp4"
        for number, match in enumerate(matches, 1)
    ]


def write_joined(path: Path, matches: Sequence[Match]) -> None:
    write_reel(path, [(match.address, match.span) for match in matches])


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).encode(errors="ignore")[:_NAME_BYTES].decode(errors="ignore")
