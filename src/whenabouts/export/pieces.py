"""The stretches of files that a clip, a reel or an edit list takes for a moment."""

import logging
import os
from dataclasses import replace

from whenabouts.core.times import INSTANT, format_time
from whenabouts.core.types import Match, Part, Span
from whenabouts.export.parts import by_file

log = logging.getLogger(__name__)


def pieces_of(match: Match, padding: float) -> list[Match]:
    """A match for each file that can be read, with the padding. If none of the moment can, its writer says why."""
    parts = by_file([match])
    there = [part for part in parts if os.path.isfile(part.video)]  # noqa: PTH113 (Path's raises on a dead share)
    if not there:
        return parts
    if len(there) < len(parts):
        gone = ", ".join(part.video.name for part in parts if part not in there)
        warn_of_loss(match.query, sum(part.span.length for part in there), match.span.length, f"{gone} is gone")
    return [piece for piece in padded(match, padding) if os.path.isfile(piece.video)]  # noqa: PTH113


def padded(match: Match, padding: float) -> list[Match]:
    """A match for each file. The padding goes on into the files around it, up to one that is gone."""
    pieces = by_file([match])
    start, end = pieces[0].start - padding, pieces[-1].end + padding
    pieces[0] = replace(pieces[0], span=Span(max(start, 0), pieces[0].end))
    pieces[-1] = replace(pieces[-1], span=Span(pieces[-1].start, min(end, pieces[-1].video_duration)))
    files = [one.video for one in match.surroundings]
    if not padding or pieces[0].video not in files or pieces[-1].video not in files:
        return pieces
    earlier = _reached(match.surroundings[: files.index(pieces[0].video)][::-1], -start)
    later = _reached(match.surroundings[files.index(pieces[-1].video) + 1 :], end - pieces[-1].video_duration)
    before = [replace(file, span=Span(file.video_duration - seconds, file.video_duration)) for file, seconds in earlier]
    after = [replace(file, span=Span(0, seconds)) for file, seconds in later]
    return [
        *(replace(pieces[0], **vars(part)) for part in reversed(before)),
        *pieces,
        *(replace(pieces[-1], **vars(part)) for part in after),
    ]


def warn_of_loss(query: str, kept: float, whole: float, cause: str) -> None:
    log.warning('only %s of the %s of "%s" is exported, since %s', format_time(kept), format_time(whole), query, cause)


def _reached(files: tuple[Part, ...], seconds: float) -> list[tuple[Part, float]]:
    """The files that so many seconds run through, with what each has of them."""
    reached = []
    for file in files:
        if seconds < INSTANT or not os.path.isfile(file.video):  # noqa: PTH113
            break
        reached.append((file, min(seconds, file.video_duration)))
        seconds -= file.video_duration
    return reached
