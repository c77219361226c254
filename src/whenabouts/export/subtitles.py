"""Subtitles and chapters, which follow one video's own time."""

import html
from collections.abc import Iterator, Sequence

from whenabouts.core.types import Match
from whenabouts.export.text import one_line

_SHORTEST = 0.5  # seconds; players skip a cue of no length
# SRT has no escapes, and players read these as styling.
_LOOKALIKES = str.maketrans("<>{}\\", "\u2039\u203a()\u2216")


def as_srt(matches: Sequence[Match]) -> str:
    cues = enumerate(_cues(matches, ","), 1)
    return "".join(f"{number}\n{times}\n{text.translate(_LOOKALIKES)}\n\n" for number, (times, text) in cues)


def as_vtt(matches: Sequence[Match]) -> str:
    return "WEBVTT\n\n" + "".join(f"{times}\n{html.escape(text, False)}\n\n" for times, text in _cues(matches, "."))


def as_chapters(matches: Sequence[Match]) -> str:
    """As video sites read them from a description: the first is at 0:00, and no two share a second."""
    titles: dict[int, list[str]] = {0: []}
    for match in sorted(matches, key=lambda match: match.span):
        titles.setdefault(int(match.start), []).append(one_line(match.query))

    def clock(seconds: int) -> str:
        hours, minutes = divmod(seconds // 60, 60)
        return (f"{hours}:{minutes:02}" if hours else str(minutes)) + f":{seconds % 60:02}"

    return "".join(f"{clock(at)} {' / '.join(dict.fromkeys(texts)) or 'Start'}\n" for at, texts in titles.items())


def _cues(matches: Sequence[Match], mark: str) -> Iterator[tuple[str, str]]:
    def clock(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{thousandths:03}"

    for match in sorted(matches, key=lambda match: match.span):
        end = match.end if match.span.length else match.end + _SHORTEST
        yield f"{clock(match.start)} --> {clock(end)}", one_line(match.query) or "-"
