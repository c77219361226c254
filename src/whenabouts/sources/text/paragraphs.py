"""Joins lines of text that are read as one: those that are on screen together, each under or beside the last."""

from collections.abc import Sequence

from whenabouts.sources.text.lines import TextLine


def paragraphs(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    """`lines` are by their start, and then from the top."""
    found: list[list[TextLine]] = []
    shown: list[list[TextLine]] = []
    for line in lines:
        shown = [one for one in shown if one[-1].span.end > line.span.start]
        if not (paragraph := next((one for one in reversed(shown) if _follows(one[-1], line)), None)):
            found.append(paragraph := [])
            shown.append(paragraph)
        paragraph.append(line)
    return found


def _follows(earlier: TextLine, later: TextLine) -> bool:
    one, other = earlier.box, later.box
    height, drop = min(one.h, other.h), other.centre[1] - one.centre[1]
    if abs(drop) < height / 2:
        return -height < other.x - (one.x + one.w) < height
    return drop > 0 and other.y - (one.y + one.h) < height and other.x < one.x + one.w and one.x < other.x + other.w
