"""Reads the day, and perhaps the hour, from folders such as `2026/03/01/14`."""

import re
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

_DAY = re.compile(
    r"/(?P<year>(?:19|20)\d\d)(?:[-_./]|Y)?(?:(?:(?P=year)[-_.]?)?(?P<month>[01]\d)(?:[-_./]|M)?)"
    r"(?:(?P=year)[-_.]?(?P=month)[-_.]?)?(?P<day>[0-3]\d)D?(?:[-_. T]?(?P<hour>[0-2]\d)H?|[AP]M)?(?=/)"
)
_UNPADDED_DAY = re.compile(r"/((?:19|20)\d\d)/(\d\d?)/(\d\d?)(?=/)")
_PART_OF_CLOCK = re.compile(r"([0-5]\d)(?:[hm]|[-_.h]?([0-5]\d))?", re.IGNORECASE)  # such as 14, 14h or 1405
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d(?:[\d_. -]|[YMDHT](?=\d|$)|[AP]M$)*|\d\d-\d\d(?:-\d\d)?")
_CARD_FOLDER = re.compile(r"\d{3}[A-Z_]{5}")  # a camera begins one when the last is full


class DatedFolder(NamedTuple):
    parts: tuple[str, ...]
    fields: dict[str, str]  # of a time, from the year down; none if there is no day
    undated: tuple[str, ...]  # the parts that stay the same from day to day


@lru_cache(maxsize=4096)
def read_dated_folder(folder: str) -> DatedFolder:
    parts = PurePath(folder).parts
    padded = _UNPADDED_DAY.sub(lambda day: f"/{day[1]}/{day[2]:0>2}/{day[3]:0>2}", f"/{'/'.join(parts)}/")
    undated, is_in_date = [], False
    for part in filter(None, padded.split("/")):
        is_in_date = bool(_YEAR_FIRST.fullmatch(part) or (is_in_date and _PART_OF_CLOCK.fullmatch(part)))
        if not (is_in_date or _CARD_FOLDER.fullmatch(part)):
            undated.append(part)
    return DatedFolder(parts, _fields(padded), tuple(undated))


def _fields(folder: str) -> dict[str, str]:
    if not (days := list(_DAY.finditer(folder))):
        return {}
    fields = {name: value for name, value in days[-1].groupdict().items() if value}
    clocks = filter(None, map(_PART_OF_CLOCK.fullmatch, folder[days[-1].end() :].split("/")))
    numbers = (number for clock in clocks for number in clock.groups() if number)
    lacking = [name for name in ("hour", "minute", "second") if name not in fields]
    return fields | dict(zip(lacking, numbers, strict=False))
