"""When a video was recorded, and by which camera: from its metadata, or else from its name. See docs/time.md."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Literal

from whenabouts.core.errors import InputError
from whenabouts.core.times import format_recorded
from whenabouts.media.dated_names import FIRST_YEAR, LAST_YEAR, DatedName, read_dated_name

CLOCK_VARIABLE = "WHENABOUTS_CREATION_TIME"

Tags = Mapping[str, str]
Zone = Literal["stated", "utc", "local"]  # the file states its zone; or its time is taken for UTC, or for local time

_ZONED_TIMES = ("com.apple.quicktime.creationdate", "date_recorded", "date")
_MAKES = ("com.apple.quicktime.make", "com.android.manufacturer", "make", "company_name")
_MODELS = ("com.apple.quicktime.model", "com.android.model", "model", "product_name")
_OTHERS = ("creation_time", "modification_date", "com.samsung.android.utc_offset", "firmware", "compatible_brands")
# These are stored in the index. The place of recording is not among them.
TAGS = (*_ZONED_TIMES, *_MAKES, *_MODELS, *_OTHERS, "com.android.version", "handler_name", "encoder")

_BRANDS = re.compile(r"GoPro|DJI|Insta360|Canon|Nikon|Panasonic|Fujifilm|Olympus|Pentax|Garmin", re.IGNORECASE)
_LOCAL_CLOCKS = re.compile(r"GoPro|Nikon|Fujifilm|Olympus|Pentax", re.IGNORECASE)
_NUMBER = re.compile(r"\d+\.\d+")
_GOPRO_WITH_ZONES = re.compile(r"H2[2-9]\.")  # the firmware from HERO11 on
_ZONES: dict[Zone | None, str] = {"utc": "read as UTC", "local": "read as local time"}
_ZONE_STEP, _WIDEST_ZONE = timedelta(minutes=15), timedelta(hours=14)
_SAME_TIME = timedelta(seconds=90)


@dataclass(frozen=True)
class Capture:
    start: datetime | None = None  # with its zone
    has_time_of_day: bool = True  # or else `start` is the midnight that begins its day
    time_source: Literal["metadata", "file name"] | None = None
    zone: Zone | None = None
    camera: str | None = None
    camera_source: Literal["metadata", "file name", "folder"] | None = None
    label: str = ""  # what its name or folder calls the camera, even if the metadata names a model
    series: tuple[str, ...] = ()  # the same for all the files of one recording
    first_timestamp: float = 0.0  # some recorders let it run on from file to file

    def at(self, seconds: float) -> datetime | date | None:
        if self.start and self.has_time_of_day:
            return self.start + timedelta(milliseconds=round(1000 * seconds))
        return self.start and self.start.date()

    def describe(self) -> str:
        """With where each fact is from."""
        zone = _ZONES.get(self.zone) if self.has_time_of_day else None
        sources = ", ".join(filter(None, (self.time_source, zone)))
        when = f"{format_recorded(time)} ({sources})" if (time := self.at(0)) else "no date"
        return f"{when}, {self.camera} ({self.camera_source})" if self.camera else when


def read_capture(path: str, tags: Tags, duration: float) -> Capture:
    named, model = read_dated_name(path), _camera_model(tags)
    label = "" if _is_android(tags) else named.camera or named.camera_folder
    camera = Capture(
        camera=model or label or None,
        camera_source="metadata" if model else None if not label else "file name" if named.camera else "folder",
        label=label,
        series=(named.undated_folder, named.camera.casefold(), model, tags.get("size", "")),
        first_timestamp=float(first) if _NUMBER.fullmatch(first := tags.get("first_timestamp", "")) else 0.0,
    )
    if stated := _stated_start(tags, named, timedelta(seconds=duration)):
        return replace(camera, start=stated[0], zone=stated[1], time_source="metadata")
    if not named.time:
        return camera
    zone: Zone = "stated" if named.time.tzinfo else "local"
    start = named.time.astimezone()
    return replace(camera, start=start, has_time_of_day=named.has_time_of_day, zone=zone, time_source="file name")


def _stated_start(tags: Tags, named: DatedName, length: timedelta) -> tuple[datetime, Zone] | None:
    times = [time for name in _ZONED_TIMES if (time := _time_in(tags.get(name)))]
    if zoned := next((time for time in times if time.tzinfo), None):
        return zoned, "stated"
    created = _time_in(tags.get("creation_time") or tags.get("modification_date"))  # MXF has only the second
    if not created or "Google Inc" in tags.get("handler_name", ""):  # that is when YouTube converted it
        return (times[0].astimezone(), "local") if times else None
    clock, setting = created.replace(tzinfo=None), _clock_setting()
    start = clock - length if _is_android(tags) else clock  # Android writes the time at which it stopped
    if setting != "auto":
        return _in_zone(start, setting)
    if offset := re.fullmatch(r"([+-])(0\d|1[0-4]):?([0-5]\d)", tags.get("com.samsung.android.utc_offset", "")):
        stated = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return start.replace(tzinfo=UTC).astimezone(timezone(stated if offset[1] == "+" else -stated)), "stated"
    if named.time and named.has_time_of_day and not named.time.tzinfo:
        for own in (start, clock - length):
            if (ahead := _as_zone(named.time - own)) is None:
                continue
            # A name is in local time, so the difference is its zone. With none, the camera has one clock for both.
            if ahead or _is_android(tags):
                return (own + ahead).replace(tzinfo=timezone(ahead)), "stated"
            return _in_zone(own, "local")
    return _in_zone(start, "local" if _has_local_clock(tags) else "utc")


def _as_zone(difference: timedelta) -> timedelta | None:
    zone = round(difference / _ZONE_STEP) * _ZONE_STEP
    return zone if abs(zone) <= _WIDEST_ZONE and abs(difference - zone) <= _SAME_TIME else None


def _in_zone(clock: datetime, zone: Zone) -> tuple[datetime, Zone]:
    return (clock.replace(tzinfo=UTC) if zone == "utc" else clock).astimezone(), zone


def _time_in(text: str | None) -> datetime | None:
    """None for a bare date, and for a clock that was never set."""
    with suppress(ValueError):
        if text and ":" in text and FIRST_YEAR <= (time := datetime.fromisoformat(text.strip())).year <= LAST_YEAR:
            return time
    return None


def _camera_model(tags: Tags) -> str:
    make, model = (next(filter(None, map(tags.get, names)), "").strip() for names in (_MAKES, _MODELS))
    if make == "FFmpeg":  # it signs an MXF file in the camera's place
        return ""
    if make or model:
        return model if model.lower().startswith(make.lower().partition(" ")[0]) else f"{make} {model}".strip()
    brand = _BRANDS.search(f"{tags.get('handler_name')} {tags.get('encoder')}")
    return brand[0] if brand else ""


def _is_android(tags: Tags) -> bool:
    return "com.android.version" in tags or "com.android.manufacturer" in tags


def _has_local_clock(tags: Tags) -> bool:
    if tags.get("format") == "avi" or "niko" in tags.get("compatible_brands", ""):
        return True
    return bool(_LOCAL_CLOCKS.search(_camera_model(tags)) and not _GOPRO_WITH_ZONES.match(tags.get("firmware", "")))


def _clock_setting() -> Literal["auto", "utc", "local"]:
    match (os.environ.get(CLOCK_VARIABLE) or "auto").lower():
        case "auto" | "utc" | "local" as setting:
            return setting
        case other:
            raise InputError(f"{CLOCK_VARIABLE} must be auto, utc or local, not {other!r}")
