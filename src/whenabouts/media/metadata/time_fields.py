"""The fields that a time has in a path, and the time that they make."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

FIRST_YEAR, LAST_YEAR = 1990, 2099  # an earlier clock was never set
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()

MONTH_NAME = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
HALF_DAY = r"(?i:[\s_]?[ap]\.?\s?m(?![a-z])\.?)"
UNIX_TIME = r"1[3-9]\d{8}(?:\d{3})?"  # seconds or milliseconds, from 2011 on

_UNEVEN_ZONES = "-9:30 -3:30 -2:30 3:30 4:30 5:30 5:45 6:30 8:45 9:30 10:30 12:45 13:45"
ZONE_OFFSETS = frozenset(timedelta(hours=hours) for hours in range(-12, 15)) | {
    timedelta(hours=int(hours), minutes=-int(minutes) if hours[0] == "-" else int(minutes))
    for hours, minutes in (zone.split(":") for zone in _UNEVEN_ZONES.split())
}
# Those that name one zone. CST, IST and BST each name several.
_ZONE_NAMES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONE_NAMES |= {"CET": 1, "CEST": 2, "JST": 9, "AEST": 10, "AEDT": 11}
ZONE = (
    r"(?-i:[ _]?(?:UTC|GMT)(?:[+-]\d\d?(?:[:_.]?\d\d)?(?!\d))?"
    rf"|(?:Z|[ _]?(?:{'|'.join(_ZONE_NAMES)}))(?![A-Za-z])"
    r"| ?\+(?:0\d|1[0-4])(?:[:_.-]?(?:00|30|45))?(?!\d)"
    r"| ?-(?:0[2-9]|1[01])[:_]?[03]0(?![:_.-]?\d\d(?!\d)|\d))"  # not a count, or the time of the end
)
_OFFSET = re.compile(r"([+-])(\d\d?)\D?(\d\d)?$")


class NamedTime(NamedTuple):
    time: datetime  # with a zone only if the path has one
    precision: timedelta

    @property
    def has_time_of_day(self) -> bool:
        return self.precision < DAY


SECOND, MINUTE, DAY = timedelta(seconds=1), timedelta(minutes=1), timedelta(days=1)


def time_of(fields: Mapping[str, str | None]) -> NamedTime | None:
    """None if there is no such time."""
    if unix := fields.get("unix"):
        time = datetime.fromtimestamp(int(unix[:10]), UTC)
        return NamedTime(time, SECOND) if time < datetime.now(UTC) + DAY else None  # or else it is some other number
    year, day, hour, minute, second = (int(fields.get(one) or 0) for one in ("year", "day", "hour", "minute", "second"))
    if half := (fields.get("half") or "").lower():
        hour = hour % 12 + 12 * ("p" in half or hour > 12)
    month = fields.get("month") or "0"
    with suppress(ValueError):
        time = datetime(year + 2000 * (year < 100), month_number(month), day, hour, minute, second)
        if FIRST_YEAR <= time.year <= LAST_YEAR:
            precision = SECOND if fields.get("second") else MINUTE if fields.get("hour") else DAY
            return NamedTime(time.replace(tzinfo=zone_of(fields.get("zone") or "")), precision)
    return None


def month_number(text: str) -> int:
    return int(text) if text.isdigit() else MONTHS.index(text[:3].lower()) + 1


def zone_of(text: str) -> timezone | None:
    if found := _OFFSET.search(text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0)) * (1 if found[1] == "+" else -1)
        return timezone(offset) if offset in ZONE_OFFSETS else None
    return timezone(timedelta(hours=_ZONE_NAMES.get(text.strip(" _"), 0))) if text else None
