"""A line of text, with when and where it is shown."""

from dataclasses import dataclass

from whenabouts.core.types import Box, Span


@dataclass(frozen=True)
class TextLine:
    """A line of text, for as long as it stays the same."""

    span: Span
    text: str  # empty for a line, or the part of one, that could not be read
    box: Box
