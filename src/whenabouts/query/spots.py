"""Reads a place in a video as it is typed: `garden.mp4@0:42`, `@0:42-0:50`, and `@0.1,0.2,0.3,0.4` for a box."""

import re
from collections.abc import Sequence
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.examples import Spot
from whenabouts.core.times import format_time
from whenabouts.core.typed_times import parse_time
from whenabouts.core.types import Box, Span

_ROUNDED_ONE = 1.011  # a box that was printed to two places may be given back
_TIME = r"\d[\d:.,]*\s*s?"
_SPOT = re.compile(
    rf"(?P<video>.+?)@\s*(?P<start>{_TIME})(?:\s*[-\u2013]\s*(?P<end>{_TIME}))?\s*(?:@(?P<box>[^@/\\]*))?"
)


def parse_spot(text: str) -> Spot:
    if not (found := _SPOT.fullmatch(text)):
        raise InputError(f"write a moment as VIDEO@TIME or VIDEO@START-END, such as garden.mp4@0:42; not {text!r}")
    try:
        start, end = (parse_time(one or found["start"], {"."}) for one in (found["start"], found["end"]))
    except ValueError as error:
        raise InputError(f"{text}: {str(error).partition(';')[0]}; write seconds or h:mm:ss") from error
    if start > end:
        raise InputError(f"{text} starts after it ends")
    return Spot(Path(found["video"]), Span(start, end), None if found["box"] is None else parse_region(found["box"]))


def is_spot(text: str) -> bool:
    return bool(_SPOT.fullmatch(text))


def format_spot(spot: Spot) -> str:
    times = "-".join(dict.fromkeys(map(format_time, (spot.span.start, spot.span.end))))
    return f"{spot.video}@{times}" + (f"@{','.join(f'{one:.2f}' for one in spot.box)}" if spot.box else "")


def parse_region(given: str | Sequence[float]) -> Box:
    parts = given.strip("[]() ").replace(",", " ").split() if isinstance(given, str) else given
    try:
        x, y, w, h = map(float, parts)
    except (TypeError, ValueError):
        raise InputError(
            f"a region is four numbers, X,Y,W,H, such as 0.5,0,0.5,1 for the right half; not {given!r}"
        ) from None
    if not (x >= 0 and y >= 0 and w > 0 and h > 0 and max(x + w, y + h) <= _ROUNDED_ONE):
        raise InputError(
            f"the region {x:g},{y:g},{w:g},{h:g} is not a part of the picture. Give its left edge, top edge, width and"
            " height as fractions from 0 to 1"
        )
    return Box(x, y, w, h)
