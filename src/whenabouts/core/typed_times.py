"""Reads times as people type them: seconds, m:ss or h:mm:ss, with a decimal point or comma."""

import re
from collections.abc import Iterable

_CLOCK = re.compile(r"(?:(\d+):(?=\d\d?:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_SECONDS = re.compile(r"(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?\s*(?:s|secs?|seconds?)?")
_GROUPING = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3}\b)")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 1,250 is a second and a quarter, or twenty minutes


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell uses in a way that can only be decimal."""
    numbers = (match[1] for cell in cells if (match := _SECONDS.fullmatch(_tidy(cell))))
    return {marks[-1] for number in numbers if (marks := re.findall("[.,]", number)) and not _EITHER.fullmatch(number)}


def parse_time(cell: str, marks: set[str]) -> float:
    """`marks` are the file's decimal marks, which settle what `1,250` means."""
    text = _tidy(cell)
    if (clock := _CLOCK.fullmatch(text)) and not (clock[1] and int(clock[2]) > 59):
        return round(3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", ".")), 6)
    if seconds := _SECONDS.fullmatch(text):
        number, exponent = seconds[1], seconds[2] or ""
        if either := _EITHER.fullmatch(number):
            if len(marks) != 1:
                raise ValueError(f"{cell!r} could have a decimal or a thousands mark; write it as h:mm:ss")
            number = number if either[1] in marks else number.replace(either[1], "")
        if parts := re.fullmatch(r"(\d*|\d{1,3}(?:,\d{3})+(?=\.)|\d{1,3}(?:\.\d{3})+(?=,))(?:[.,](\d*))?", number):
            return float(f"{re.sub('[.,]', '', parts[1])}.{parts[2] or 0}{exponent}")
    raise ValueError(f"{cell!r} is not a time; write seconds or h:mm:ss, and leave it empty for an absent event")


def _tidy(cell: str) -> str:
    return _GROUPING.sub("", cell.strip().lower().lstrip("'+"))
