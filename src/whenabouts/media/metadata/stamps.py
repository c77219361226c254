"""What each source says of when a recording began, in one form, so that they can be weighed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from whenabouts.core.errors import InputError
from whenabouts.media.metadata.makes import Tags, has_local_clock, is_android
from whenabouts.media.metadata.time_fields import FIRST_YEAR, LAST_YEAR, SECOND, NamedTime, zone_of

CLOCK_VARIABLE = "WHENABOUTS_CREATION_TIME"
RECORDED = ("com.apple.quicktime.creationdate", "recorded", "date_recorded", "date")

Source = Literal["sidecar", "metadata", "file name"]
Zone = Literal["stated", "guessed", "utc", "local"]  # the last three are guesses: from two clocks, or from custom

_UTC = timedelta(0)


@dataclass(frozen=True)
class Stamp:
    source: Source
    clock: datetime  # with no zone
    ahead: timedelta | None  # of UTC; None if that is not known
    zone: Zone
    shifts: tuple[timedelta, ...] = (timedelta(0),)  # each may lead from the clock to the start; the likeliest is first
    precision: timedelta = SECOND

    @property
    def is_wall_clock(self) -> bool:
        """Whether it is the time of the place of recording. UTC says nothing of the place."""
        return self.ahead != _UTC or self.zone == "guessed"


def from_name(named: NamedTime, offset: timedelta) -> Stamp:
    """`offset` is how far into its recording a piece begins."""
    return _stamp("file name", named.time, (offset,), named.precision)


def recorded_stamps(tags: Tags, sidecar: Tags, length: timedelta, offset: timedelta) -> Iterator[Stamp]:
    """Times of recording, which converting a file does not change. The more trusted is first."""
    if time := _time_in(sidecar.get("recorded")):
        # A library's time in UTC was taken from `creation_time`, and so it may be the end.
        yield _stamp("sidecar", time, (offset, -length) if time.utcoffset() == _UTC else (offset,))
    times = [time for name in RECORDED if (time := _time_in(tags.get(name)))]
    if times:
        yield _stamp("metadata", max(times, key=lambda time: bool(time.tzinfo)), _or_none(offset))


def creation_stamp(tags: Tags, length: timedelta, offset: timedelta) -> Stamp | None:
    """When the file was written: as the recording began, as it ended, or when it was converted."""
    setting = _clock_setting()
    time = _time_in(tags.get("creation_time") or tags.get("modification_date"))  # MXF has only the second
    if not time or "Google Inc" in tags.get("handler_name", ""):  # that is when YouTube converted it
        return None
    shifts = (-length, *_or_none(offset)) if is_android(tags) else (*_or_none(offset), -length)
    stamp = Stamp("metadata", time.replace(tzinfo=None), _UTC, "utc", shifts)
    if setting == "local" or (setting == "auto" and has_local_clock(tags)):
        return replace(stamp, ahead=None, zone="local")
    if zone := zone_of(tags.get("com.samsung.android.utc_offset", "")):
        return replace(stamp, clock=stamp.clock + zone.utcoffset(None), ahead=zone.utcoffset(None), zone="stated")
    return replace(stamp, zone="stated") if is_android(tags) or setting == "utc" else stamp


def _or_none(offset: timedelta) -> tuple[timedelta, ...]:
    """Most programs leave the recording's time in a piece, and some correct it."""
    return tuple(dict.fromkeys((offset, timedelta(0))))


def _stamp(source: Source, time: datetime, shifts: tuple[timedelta, ...], precision: timedelta = SECOND) -> Stamp:
    zone: Zone = "stated" if time.tzinfo else "local"
    return Stamp(source, time.replace(tzinfo=None), time.utcoffset(), zone, shifts, precision)


def _time_in(text: str | None) -> datetime | None:
    """None for a bare date, and for a clock that was never set."""
    if text and ":" in text:
        with suppress(ValueError):
            time = datetime.fromisoformat(text.strip())
            return time if FIRST_YEAR <= time.year <= LAST_YEAR else None
    return None


def _clock_setting() -> Literal["auto", "utc", "local"]:
    match (os.environ.get(CLOCK_VARIABLE) or "auto").lower():
        case "auto" | "utc" | "local" as setting:
            return setting
        case other:
            raise InputError(f"{CLOCK_VARIABLE} must be auto, utc or local, not {other!r}")
