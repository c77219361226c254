"""Tells from a name that its file is a copy of a recording, or a piece that was cut from one."""

import re
from typing import NamedTuple

_COPY = re.compile(r"(?: ?\(\d+\)|[ _-]+(?:copy|edited)(?: \d+)?)+$|^Copy of ", re.IGNORECASE)
_ELAPSED = r"(\d\d?)[._:h-](\d\d)[._:m-](\d\d)"
_SEGMENT = r"(?:-seg\d+)?"
_WITH_MILLISECONDS = re.compile(rf"[ _-]+{_ELAPSED}[._-](\d{{3}})-{_ELAPSED}[._-](\d{{3}}){_SEGMENT}$")  # LosslessCut's
_AFTER_A_TIME = re.compile(rf"(?<=\d)[ _-]+{_ELAPSED}()s?(?:-| - |[ _]to[ _]){_ELAPSED}()s?{_SEGMENT}$")
_ENDS_IN_A_TIME = re.compile(r"\d{4}\D?\d\d\D?\d\d\D{0,4}\d\d?\D?\d\d\D?\d\d$")
_CLIP = re.compile(r"\d+_(.+)_(\d+\.\d)-(\d+\.\d)s")  # ours
_UNPLACED = re.compile(
    r"[ ._-]+(?:(?:part|seg|segment|scene|dsme)[ _-]?\d{1,4}|(?:trim|trimmed|cut)[ _-]?\d?|(?:cut-)?merged(?:-\d+)?)$",
    re.I,
)
_SAME_LENGTH = 10.0  # seconds: a cut without encoding begins at a keyframe


class Piece(NamedTuple):
    name: str  # of the recording
    offset: float | None  # seconds into it; None if the name does not say


def read_piece(stem: str, duration: float) -> Piece:
    """A whole recording is a piece that begins at 0."""
    name, offset, is_placed, is_outermost = _COPY.sub("", stem), 0.0, True, True
    while True:
        if cut := _cut(name):
            name, start, end = cut
            offset += start
            is_placed &= not is_outermost or abs(end - start - duration) <= _SAME_LENGTH
        elif found := _UNPLACED.search(name):
            name, is_placed = name[: found.start()], False
        else:
            return Piece(name, offset if is_placed else None)
        is_outermost = False


def _cut(name: str) -> tuple[str, float, float] | None:
    if clip := _CLIP.fullmatch(name):
        return clip[1], float(clip[2]), float(clip[3])
    found = _WITH_MILLISECONDS.search(name)
    if not found and (found := _AFTER_A_TIME.search(name)) and not _ENDS_IN_A_TIME.search(name[: found.start()]):
        return None  # those are its own times of day
    return found and (name[: found.start()], _seconds(*found.groups()[:4]), _seconds(*found.groups()[4:]))


def _seconds(hours: str, minutes: str, seconds: str, milliseconds: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{milliseconds}")
