"""Subtitles and chapters, which follow one video's own time."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from whenabouts.core.types import Line, Match
from whenabouts.core.wording import count, listed
from whenabouts.export.text import one_line

_FEWEST_CHAPTERS, _SHORTEST_CHAPTER = 3, 10  # YouTube's rules; the second is in seconds
_SHORTEST = 0.5  # seconds; players skip a cue of no length
# SRT has no escapes, and players read these as styling.
_LOOKALIKES = str.maketrans("<>{}\\", "\u2039\u203a()\u2216")
_STYLING = re.compile(r"<\S|[{\\]|->")


def as_srt(lines: Sequence[Line]) -> str:
    return "".join(
        f"{number}\n{times}\n{text.translate(_LOOKALIKES) if _STYLING.search(text) else text}\n\n"
        for number, (times, text) in enumerate(_cues(lines, ","), 1)
    )


def as_vtt(lines: Sequence[Line]) -> str:
    return "WEBVTT\n\n" + "".join(f"{times}\n{html.escape(text, False)}\n\n" for times, text in _cues(lines, "."))


def as_chapters(matches: Sequence[Match]) -> str:
    """As video sites read them from a description."""
    return "".join(f"{_clock(at)} {title}\n" for at, title in _titles(matches).items())


def youtube_faults(matches: Sequence[Match]) -> list[str]:
    """Why YouTube would not show these as chapters."""
    starts, faults = list(_titles(matches)), []
    if len(starts) < _FEWEST_CHAPTERS:
        faults.append(f"YouTube needs at least {_FEWEST_CHAPTERS} chapters, and this has {len(starts)}.")
    ends = [*starts, int(matches[0].video_duration)]
    if short := [start for start, end in pairwise(ends) if end - start < _SHORTEST_CHAPTER]:
        faults.append(
            f"YouTube needs chapters of at least {_SHORTEST_CHAPTER} s, and this has"
            f" {count(len(short), 'shorter one')}, at {listed(list(map(_clock, short)))}."
        )
    return faults


def _titles(matches: Sequence[Match]) -> dict[int, str]:
    """By their nearest second. The first is at 0:00."""
    titles: dict[int, list[str]] = {0: []}
    for match in sorted(matches, key=lambda match: match.span):
        last = int(max(match.video_duration, match.start))
        second = min(int(match.start + 0.5), last)
        titles.setdefault(second, []).append(one_line(match.query))
    return {at: " / ".join(dict.fromkeys(texts)) or "Start" for at, texts in titles.items()}


def _clock(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{seconds % 60:02}"


def _cues(lines: Sequence[Line], mark: str) -> Iterator[tuple[str, str]]:
    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{thousandths:03}"

    for line in sorted(lines, key=lambda line: line.span):
        end = line.span.end if line.span.length else line.span.end + _SHORTEST
        yield f"{clock(line.span.start)} --> {clock(end)}", one_line(line.text) or "-"
