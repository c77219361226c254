"""Reads SRT and WebVTT as people and programs really write them.

Subtitle libraries take "x < 5 and y > 3" for a tag, and lose cues with short times and last lines that are numbers.
"""

import html
import re
from collections.abc import Iterable, Iterator

from whenabouts.core.types import Line, Span

_TIME = r"(\d+(?::\d{1,2}){1,2}(?:[,.:]\d+)?)"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-{{1,2}}>[ \t]*{_TIME}.*$", re.MULTILINE)
_TAG = re.compile(
    r"</?[ibusc](\.[\w.-]+)?>|</?(font|span|lang|ruby|rt|v)([ .][^<>]*)?>|<\d+:\d[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_BREAK = re.compile(r"<br ?/?>|\\N", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^<>]+)>")
_NUMBER_OF_NEXT = re.compile(r"\n[ \t]*\d+[ \t]*\n+\Z")


def parse_cues(text: str) -> list[Line]:
    """Their text still has its tags."""
    header, *parts = _TIMING.split(re.sub(r"\r\n?", "\n", text).replace("\ufeff", ""))
    is_vtt, is_numbered = header.lstrip().startswith("WEBVTT"), bool(_NUMBER_OF_NEXT.search(f"\n{header}"))
    cues = []
    for at in range(0, len(parts), 3):
        start, end, body = parts[at : at + 3]
        if is_vtt:
            body = body.partition("\n\n")[0]  # notes and the next cue's name follow
        elif is_numbered and at + 3 < len(parts):
            body = _NUMBER_OF_NEXT.sub("", body)
        cues.append(Line(Span(*sorted((_seconds(start), _seconds(end)))), body.strip()))
    return cues


def without_tags(cues: Iterable[Line]) -> Iterator[Line]:
    """A speaker's name stands where they begin to speak."""
    speaker = None

    def name_if_new(voice: re.Match[str]) -> str:
        nonlocal speaker
        is_new, speaker = voice[1] != speaker, voice[1]
        return f"{voice[1].strip()}: " if is_new else ""

    for cue in cues:
        yield Line(cue.span, html.unescape(_TAG.sub("", _BREAK.sub("\n", _VOICE.sub(name_if_new, cue.text)))))


def _seconds(time: str) -> float:
    whole, _, fraction = re.sub(r",|(?<=:\d\d:\d\d):", ".", time).partition(".")
    return sum(int(part) * 60**place for place, part in enumerate(whole.split(":")[::-1])) + float(f"0.{fraction}")
