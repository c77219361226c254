"""Reads a time as people type it, such as "yesterday 2am"."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from whenabouts.core.errors import InputError

When = str | date  # a `datetime` is a `date` too

_LONGEST = 100  # characters
_HINT = 'write it as "yesterday 2am", "3 hours ago", "monday" or "2026-03-01 14:00"'
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_DAY_AND_NUMBER = re.compile(r"(?=.*\b(yesterday|today|tomorrow)\b).*\d", re.IGNORECASE | re.DOTALL)
_PART_OF_DAY = timedelta(hours=3)  # on each side of the hour that stands for "this morning"


def read_period(given: When) -> tuple[datetime, datetime]:
    """Its start and its end, which differ for a day or a month. With no zone, it is in the computer's."""
    try:
        time, unit = _parse(given.strip()) if isinstance(given, str) else _as_it_is(given)
        start, end = _period(time, unit)
        return start.astimezone(), end.astimezone()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"cannot read the time {str(given)[:_LONGEST]!r}; {_HINT}") from None


def _as_it_is(given: date) -> tuple[datetime, str]:
    if not isinstance(given, date):
        raise ValueError
    return (given, "time") if isinstance(given, datetime) else (datetime.combine(given, datetime.min.time()), "day")


def _parse(text: str) -> tuple[datetime, str]:
    for kind in (date, datetime):
        with suppress(ValueError):
            return _as_it_is(kind.fromisoformat(text))
    if len(text) > _LONGEST or (text.isdigit() and len(text) != 4):
        raise ValueError
    from dateparser.date import DateDataParser  # slow to load

    orders = ["DMY", "MDY"]
    if numbers := _YEAR_FIRST.search(text):
        date(*map(int, numbers.groups()))  # the parser would take 2026-13-01 for January
        orders = ["YMD"]
    # It is given the local clock and told of no zone, since its own search for one fails where TZ is a rule.
    settings = {"PREFER_DATES_FROM": "past", "RETURN_TIME_AS_PERIOD": True, "TIMEZONE": "UTC"}
    settings["RELATIVE_BASE"] = datetime.now()
    readings = [
        DateDataParser(["en"], settings=settings | {"DATE_ORDER": order}).get_date_data(text) for order in orders
    ]
    times = [(one.date_obj, str(one.period)) for one in readings if one.date_obj]
    if not times or (times[0][1] == "day" and _DAY_AND_NUMBER.match(text)):  # it passes over an hour that is unclear
        raise ValueError
    first, last = times[0][0], times[-1][0]
    if re.search(r"\d[-/.]\d", text) and abs(first - last) > timedelta(hours=1):
        raise InputError(f"{text!r} may be {first:%Y-%m-%d} or {last:%Y-%m-%d}; write the year first, as in those")
    if times[0][1] == "week":
        return first - timedelta(days=first.weekday()) if "ago" not in text.lower() else first, "week"
    return times[0] if "ago" not in text.lower() or times[0][1] == "time" else (first, "day")


def _period(time: datetime, unit: str) -> tuple[datetime, datetime]:
    day = time.replace(hour=0, minute=0, second=0, microsecond=0)
    match unit:
        case "day" | "week":
            return day, day + timedelta(days=1 if unit == "day" else 7)
        case "month":
            return day.replace(day=1), (day.replace(day=28) + timedelta(days=4)).replace(day=1)
        case "year":
            return day.replace(month=1, day=1), day.replace(year=day.year + 1, month=1, day=1)
        case "part_of_day":
            return time - _PART_OF_DAY, time + _PART_OF_DAY
    return time, time
