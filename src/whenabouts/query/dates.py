"""Reads a period as people type it, such as "last night", or "22:00" to "06:00"."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo

from whenabouts.core.errors import InputError

When = str | date  # a `datetime` is a `date` too

_LONGEST = 100  # characters
_HINT = 'write it as "yesterday 2am", "last night", "3 hours ago", "monday" or "2026-03-01 14:00"'
_HOUR, _DAY, _WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)
PARTS_OF_DAY: dict[str, tuple[float, float]] = {
    "morning": (5, 12),
    "afternoon": (12, 18),
    "evening": (17, 24),
    "night": (18, 30),
}  # hours

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_DOTTED_CLOCK = re.compile(r"(?<=[\st])(\d\d?)[.,h-](\d\d)(?:[.-](\d\d))?(?=\s*(?:[ap]\.?m\.?|h|z|[+-][\d:]+)?$)")
_CLOCK = re.compile(
    r"(?:^|,?\s)(?P<at>(?:at|around)\s)?(?:(?P<word>noon|midday|midnight)|(?P<hour>\d\d?)"
    r"(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?)?\s?(?P<half>[ap]\.?m\.?|h|o'clock)?)(?=,?\s|$)(?!\s(?:\d+\s?m[a-z]*\s)?ago)"
)
_PART = re.compile(rf"(?:^|\s)(?:(?:in|during|at|over)\s?)?(?:the\s)?({'|'.join(PARTS_OF_DAY)})(?=\s|$)")
_WEEKEND = re.compile(r"(?:(?:over|at|on)\s)?(?:(last|this|the|(?:this|the) past)\s)?weekend")
_RECENT = re.compile(r"(?:the\s)?(?:past|last(?=\s\S+\s))\s(?:(\S+)\s)?(minutes?|hours?|days?|weeks?|months?|years?)")
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_WEEKDAY = re.compile(r"(?:(last|this|on)\s)?([a-z]{3,})")
_DAY_AND_NUMBER = re.compile(r"(?=.*\b(yesterday|today|tomorrow)\b).*\d", re.DOTALL)


@dataclass(frozen=True)
class _Reading:
    start: datetime  # on the local clock, unless it has a zone
    end: datetime
    repeats: timedelta | None = None  # "22:00" comes each day, and "monday" each week

    def moved(self, times: int) -> "_Reading":
        step = times * (self.repeats or _DAY)
        return replace(self, start=self.start + step, end=self.end + step)

    def in_zone(self, zone: tzinfo | None) -> "_Reading":
        return replace(self, start=self.start.replace(tzinfo=zone), end=self.end.replace(tzinfo=zone))


def read_period(
    since: When | None, until: When | None, now: datetime | None = None
) -> tuple[datetime | None, datetime | None]:
    """From the start of the one to the end of the other. With no zone, a time is in the computer's.

    An end that names no day follows the other end. With neither day named, it is the latest period that has begun.
    """
    now = now or datetime.now()
    first, last = (None if given is None else _read(given, now) for given in (since, until))
    try:
        if first and last:
            first, last = _joined(first, last, now)
        return first.start.astimezone() if first else None, last.end.astimezone() if last else None
    except (ValueError, OverflowError, OSError):
        raise InputError(f"cannot read the period from {since} until {until}; {_HINT}") from None


def _joined(first: _Reading, last: _Reading, now: datetime) -> tuple[_Reading, _Reading]:
    start, end = first.start.astimezone(), last.end.astimezone()
    if last.repeats == _DAY or (last.repeats and end <= start):
        last = last.in_zone(first.start.tzinfo)
        return first, last.moved((first.start - last.end) // (last.repeats or _DAY) + 1)
    if first.repeats and (end <= start or (first.repeats == _DAY and end < now.astimezone())):
        first = first.in_zone(last.end.tzinfo)
        return first.moved(-((first.start - last.end) // (first.repeats or _DAY) + 1)), last
    return first, last


def _read(given: When, now: datetime) -> _Reading:
    try:
        reading = _parse(" ".join(given.lower().split()), now) if isinstance(given, str) else _as_it_is(given)
        reading.start.astimezone(), reading.end.astimezone()  # a year may be out of range
        return reading
    except (ValueError, OverflowError, OSError):
        raise InputError(f"cannot read the time {str(given)[:_LONGEST]!r}; {_HINT}") from None


def _as_it_is(given: date) -> _Reading:
    if not isinstance(given, date):
        raise ValueError
    return _Reading(given, given) if isinstance(given, datetime) else _days(datetime.combine(given, time.min))


def _days(start: datetime, count: int = 1) -> _Reading:
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0)
    return _Reading(midnight, midnight + count * _DAY)


def _parse(text: str, now: datetime) -> _Reading:
    if not text or len(text) > _LONGEST:
        raise ValueError
    if _YEAR_FIRST.match(text):  # ISO 8601 would take 14.01 for a hundredth of an hour
        text = _DOTTED_CLOCK.sub(lambda found: ":".join(filter(None, (found[1].zfill(2), *found.groups()[1:]))), text)
    for kind in (date, datetime):
        with suppress(ValueError):
            return _as_it_is(kind.fromisoformat(text.upper()))
    if recent := _RECENT.fullmatch(text):
        return _Reading(_by_library(f"{recent[1] or 1} {recent[2]} ago", now)[0], now)
    text = text.replace("tonight", "this night")
    text = re.sub(r"nights? ago", "days ago night", re.sub("(the )?night before last", "2 nights ago", text))
    part = _PART.search(text)
    text = text.replace(part[0], " ", 1).strip() if part else text
    clocks = [found for found in _CLOCK.finditer(text) if _is_clock(found, is_alone=bool(part) and found[0] == text)]
    if not (part or clocks) or re.search(r"\b(?:utc|gmt|[a-z]{1,2}[sde]t)$|\s[+-]\d", text.removesuffix("last")):
        return _day_or_longer(text, now)
    rest = (text[: clocks[0].start()] + text[clocks[0].end() :] if clocks else text).strip(" ,")
    if not (rest or part) and re.fullmatch(r"\d\d?\.(0[1-9]|1[0-2])", text) and not text.startswith("00"):
        raise InputError(f"{text!r} may be a day or a time; write {text.replace('.', ':')}, or the day with its year")
    return _within_day(rest, part and part[1], clocks[0] if clocks else None, now)


def _is_clock(found: re.Match[str], is_alone: bool) -> bool:
    return is_alone or any(found[name] for name in ("at", "word", "minute", "half"))


def _within_day(day_words: str, part: str | None, clock: re.Match[str] | None, now: datetime) -> _Reading:
    hours = PARTS_OF_DAY[part] if part else None
    start, end = (_since_midnight(clock, hours),) * 2 if clock else (hour * _HOUR for hour in hours or ())
    if day_words == "this" and part == "night" and now.hour < PARTS_OF_DAY["night"][1] - 24:
        day_words = "last"  # it has not ended yet
    named = {"": "today", **({"this": "today", "last": "yesterday"} if part else {})}.get(day_words, day_words)
    day = _day_or_longer(named, now)
    if day.end - day.start != _DAY:
        raise ValueError
    reading = _Reading(day.start + start, day.start + end, day.repeats if day_words else _DAY)
    return (
        reading.moved((now - reading.start) // reading.repeats) if reading.repeats and reading.start > now else reading
    )


def _since_midnight(clock: re.Match[str], hours: tuple[float, float] | None) -> timedelta:
    """`hours` are those of the part of the day that was named. The small hours of a night are on the next day."""
    half = (clock["half"] or "")[:1]
    hour = int(clock["hour"] or (0 if clock["word"] == "midnight" else 12))
    own = time(hour % 24 if hour == 24 else hour, int(clock["minute"] or 0), int(clock["second"] or 0))
    if half in ("a", "p"):
        if hour > 12 and half == "a":
            raise ValueError
        hour = hour % 12 + 12 * (half == "p")
    if hours:
        is_open = half not in ("a", "p") and not clock["word"] and 1 <= hour <= 12 and clock["hour"][0] != "0"
        choices = [hour + 12 * step for step in (range(-1, 3) if is_open else (0, 2))]
        hour = min(choices, key=lambda one: abs(one - sum(hours) / 2))
    return timedelta(hours=hour, minutes=own.minute, seconds=own.second)


def _day_or_longer(text: str, now: datetime) -> _Reading:
    if text in ("today", "yesterday"):  # the library takes longer to load than a search does
        return _days(now - (text == "yesterday") * _DAY)
    if weekend := _WEEKEND.fullmatch(text):
        is_over = weekend[1] != "last" or now.weekday() < 5
        return _days(now - (now.weekday() + 2) % 7 * _DAY - (not is_over) * _WEEK, 2)
    if (named := _WEEKDAY.fullmatch(text)) and (days := [one for one in WEEKDAYS if one.startswith(named[2])]):
        back = (now.weekday() - WEEKDAYS.index(days[0])) % 7
        if named[1] == "last":
            return _days(now - (back or 7) * _DAY)
        return replace(_days(now - back * _DAY), repeats=_WEEK)
    found, unit = _by_library(text, now)
    day = _days(found).start
    match "day" if "ago" in text and unit in ("month", "year") else unit:
        case "day":
            return _days(found)
        case "week":
            return _days(found if "ago" in text else found - found.weekday() * _DAY, 7)
        case "month":
            return _Reading(day.replace(day=1), (day.replace(day=28) + 4 * _DAY).replace(day=1))
        case "year":
            return _Reading(day.replace(month=1, day=1), day.replace(year=day.year + 1, month=1, day=1))
    return _Reading(found, found)


def _by_library(text: str, now: datetime) -> tuple[datetime, str]:
    """With the unit that it was given in."""
    if text.isdigit() and len(text) != 4:
        raise ValueError
    from dateparser.date import DateDataParser  # slow to load

    orders = ["DMY", "MDY"]
    if numbers := _YEAR_FIRST.search(text):
        date(*map(int, numbers.groups()))  # the parser would take 2026-13-01 for January
        orders = ["YMD"]
    # It is given the local clock and told of no zone, since its own search for one fails where TZ is a rule.
    settings = {"PREFER_DATES_FROM": "past", "RETURN_TIME_AS_PERIOD": True, "TIMEZONE": "UTC", "RELATIVE_BASE": now}
    readings = [
        DateDataParser(["en"], settings=settings | {"DATE_ORDER": order}).get_date_data(text) for order in orders
    ]
    times = [(one.date_obj, str(one.period)) for one in readings if one.date_obj]
    if not times or (times[0][1] == "day" and _DAY_AND_NUMBER.match(text)):  # it passes over an hour that is unclear
        raise ValueError
    first, last = times[0][0], times[-1][0]
    if re.search(r"\d[-/.]\d", text) and abs(first - last) > _HOUR:
        raise InputError(f"{text!r} may be {first:%Y-%m-%d} or {last:%Y-%m-%d}; write the year first, as in those")
    return times[0]
