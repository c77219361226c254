"""A video's text on screen, as one safetensors file beside its tracks. docs/architecture.md gives the format."""

from collections.abc import Sequence
from pathlib import Path

from whenabouts.core.types import Box, Span
from whenabouts.sources.text.lines import TextLine
from whenabouts.store.checked_file import CheckedFormat

NAME = "text"  # in place of an encoder's id

_FORMAT = CheckedFormat(version=1, header_key="lines")


def write_text_file(path: Path, lines: Sequence[TextLine]) -> None:
    _FORMAT.write(path, [[line.span.start, line.span.end, line.text, *line.box] for line in lines], {})


def read_text_file(path: Path) -> list[TextLine] | None:
    """None if the file is missing or damaged."""
    if not (stored := _FORMAT.read(path)):
        return None
    return [TextLine(Span(start, end), text, Box(*box)) for start, end, text, *box in stored[0]]
