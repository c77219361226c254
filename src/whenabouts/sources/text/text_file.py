"""A video's text on screen, as one safetensors file beside its tracks. docs/architecture.md gives the format."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from whenabouts.core.files import refuse_newer, write_atomically
from whenabouts.core.types import Box, Span
from whenabouts.sources.text.lines import TextLine

FORMAT_VERSION = 1
NAME = "text"  # in place of an encoder's id


def write_text_file(path: Path, lines: Sequence[TextLine]) -> None:
    content = json.dumps([[line.span.start, line.span.end, line.text, *line.box] for line in lines])
    write_atomically(path, save({}, {"version": str(FORMAT_VERSION), "lines": content, "crc32": _checksum(content)}))


def read_text_file(path: Path) -> list[TextLine] | None:
    """None if the file is missing or damaged."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        refuse_newer(path, int(metadata["version"]), FORMAT_VERSION)
        if metadata["crc32"] != _checksum(metadata["lines"]):
            return None
    except (OSError, SafetensorError, KeyError, ValueError):
        return None
    return [TextLine(Span(start, end), text, Box(*box)) for start, end, text, *box in json.loads(metadata["lines"])]


def _checksum(content: str) -> str:
    return f"{zlib.crc32(content.encode()):08x}"
