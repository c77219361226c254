"""A moment that goes on in a camera's next file, as a match for each file."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from whenabouts.core.types import Match, Part


def by_file(matches: Iterable[Match]) -> list[Match]:
    return [one for match in matches for one in [_of_part(match, part) for part in match.parts] or [match]]


def _of_part(match: Match, part: Part) -> Match:
    time, elapsed = match.recorded_at, sum(one.span.length for one in match.parts[: match.parts.index(part)])
    time = time + timedelta(seconds=elapsed * match.speed) if isinstance(time, datetime) else time
    copies = match.copies if part.video == match.video else ()
    return replace(match, **vars(part), recorded_at=time, parts=(), copies=copies)
