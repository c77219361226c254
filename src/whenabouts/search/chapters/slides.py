"""Finds the slides among the text on screen."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from whenabouts.core.types import Span
from whenabouts.sources.text.lines import TextLine

_SHORTEST_SECONDS = 3.5  # a slide that is only passed through is no chapter
_FIXTURE_SHARE = 0.8  # of the time with text: a footer or a logo
_CAPTIONS_FROM = 0.72  # of the height
_REPLACED = 0.5  # of the letters
_AT_ONCE_SECONDS = 1.2
_LEAST_AREA = 0.008  # of the picture, in text; a sign or a clock has less
_TITLE_HEIGHT = 0.8  # of the tallest line


class Slide(NamedTuple):
    span: Span
    title: str


def find_slides(lines: Sequence[TextLine], duration: float) -> list[Slide]:
    """A slide ends when most of its text goes, so one that gains a line at a time stays one."""
    lasting = [line for line in lines if line.span.length >= _SHORTEST_SECONDS and line.box.y < _CAPTIONS_FROM]
    if not lasting:
        return []
    whole = max(line.span.end for line in lasting) - lasting[0].span.start
    lasting = [line for line in lasting if line.span.length < _FIXTURE_SHARE * whole] or lasting
    changes = [0.0]
    for time in sorted({end for line in lasting for end in (line.span.start, line.span.end)}):
        shown = [line for line in lasting if line.span.start < time <= line.span.end]
        staying = [line for line in shown if line.span.end > time + _AT_ONCE_SECONDS]
        is_replaced = _letters(staying) <= (1 - _REPLACED) * _letters(shown)
        if is_replaced and changes[-1] + _AT_ONCE_SECONDS < time < duration:
            changes.append(time)

    slides = []
    for span in map(Span, *zip(*pairwise([*changes, duration]), strict=True)):
        own = [line for line in lasting if line.span.overlap(span) > _AT_ONCE_SECONDS]
        if span.length >= _SHORTEST_SECONDS and sum(line.box.w * line.box.h for line in own) >= _LEAST_AREA:
            slides.append(Slide(span, _title(own)))
    return slides


def _letters(lines: Sequence[TextLine]) -> int:
    return sum(len(line.text) for line in lines)


def _title(lines: Sequence[TextLine]) -> str:
    """The highest of the tall lines, and a second one if the title runs on in larger type than the rest."""
    least = _TITLE_HEIGHT * max(line.box.h for line in lines)
    first, *others = sorted((line for line in lines if line.box.h >= least), key=lambda line: line.box.y)
    runs_on = len(others) == 1 and others[0].box.y - first.box.y < 1.5 * first.box.h
    return " ".join([first.text, others[0].text] if runs_on else [first.text])
