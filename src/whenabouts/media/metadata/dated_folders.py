"""Reads the day, and perhaps the hour, from folders such as `2026/03/01/14`."""

import re
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

_DAY = re.compile(
    r"/(?P<year>(?:19|20)\d\d)(?:[-_./]|Y)?(?:(?:(?P=year)[-_.]?)?(?P<month>[01]\d)(?:[-_./]|M)?)"
    r"(?:(?P=year)[-_.]?(?P=month)[-_.]?)?(?P<day>[0-3]\d)D?(?:[-_. T]?(?P<hour>[0-2]\d)H?|[AP]M)?(?=/)"
)
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d(?:[\d_. -]|[YMDHT](?=\d|$)|[AP]M$)*|\d\d-\d\d(?:-\d\d)?")
_CARD_FOLDER = re.compile(r"\d{3}[A-Z_]{5}")  # a camera begins one when the last is full


class DatedFolder(NamedTuple):
    parts: tuple[str, ...]
    fields: dict[str, str]  # of a time, from the year down; none if there is no day
    undated: tuple[str, ...]  # the parts that stay the same from day to day


@lru_cache(maxsize=4096)
def read_dated_folder(folder: str) -> DatedFolder:
    parts, fields = PurePath(folder).parts, {}
    if days := list(_DAY.finditer(joined := f"/{'/'.join(parts)}/")):
        fields = {name: value for name, value in days[-1].groupdict().items() if value}
        numbers = re.findall(r"/([0-5]\d)(?=/)", joined[days[-1].end() :])
        fields |= zip([name for name in ("hour", "minute") if name not in fields], numbers, strict=False)
    undated, is_in_date = [], False
    for part in parts:
        is_in_date = bool(_YEAR_FIRST.fullmatch(part)) or (is_in_date and part.isdigit() and len(part) in (2, 4))
        if not (is_in_date or _CARD_FOLDER.fullmatch(part)):
            undated.append(part)
    return DatedFolder(parts, fields, tuple(undated))
