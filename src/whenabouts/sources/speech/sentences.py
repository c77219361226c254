"""Groups timed words or subtitle lines into sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence

from whenabouts.core.types import Line, Span

_ENDS = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)[.!?。\uff1f\uff01][\"'”)]*$")
_PAUSE_SECONDS, _CLAUSE_PAUSE_SECONDS, _CLAUSE_WORDS = 0.7, 0.3, 7
_LONGEST_SECONDS, _MOST_WORDS = 15.0, 40


def inside(lines: Iterable[Line], duration: float) -> list[Line]:
    """Cut to the video's length, and timed to a millisecond."""
    return [
        Line(Span(round(line.span.start, 3), round(min(line.span.end, duration), 3)), line.text)
        for line in lines
        if line.span.start < duration
    ]


def joined(lines: Sequence[Line], own: range) -> Line:
    return Line(lines[own[0]].span.hull(lines[own[-1]].span), " ".join(lines[at].text for at in own))


def sentences(lines: Sequence[Line], most_words: int = _MOST_WORDS) -> Iterator[range]:
    """The lines of each."""
    first = words = 0
    for stop, line in enumerate(lines, 1):
        words += len(line.text.split())
        following = lines[stop].span if stop < len(lines) else None
        ends_clause = line.text.endswith(",") and words >= _CLAUSE_WORDS  # Whisper often writes that for a full stop
        if (
            following is None
            or _ENDS.search(line.text)
            or following.start - line.span.end > (_CLAUSE_PAUSE_SECONDS if ends_clause else _PAUSE_SECONDS)
            or following.end - lines[first].span.start > _LONGEST_SECONDS
            or words >= most_words
        ):
            yield range(first, stop)
            first, words = stop, 0
