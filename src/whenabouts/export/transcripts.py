"""A video's words as subtitles or as plain text."""

from collections.abc import Sequence
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.types import Line
from whenabouts.export.subtitles import as_srt, as_vtt
from whenabouts.export.text import one_line

FORMATS = (".srt", ".vtt", ".txt")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot write a transcript as {path}; end its name in one of {', '.join(FORMATS)}")


def as_text(suffix: str, lines: Sequence[Line]) -> str:
    writers = {".srt": as_srt, ".vtt": as_vtt}
    return writers[suffix](lines) if suffix in writers else "".join(f"{one_line(line.text)}\n" for line in lines)
