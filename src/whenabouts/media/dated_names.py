"""Reads the time and the camera from names such as `porch_20260301_020000.mp4`."""

# ruff: noqa: PTH119, PTH120, PTH122 (pathlib is slow for thousands)

import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

FIRST_YEAR, LAST_YEAR = 1990, 2099

# The year comes first, since 03-04-2026 may be either of two days.
_DAY = r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.]?(?P<month>[01]\d)[-_.]?(?P<day>[0-3]\d)"
_CLOCK = (
    r"(?!00\d\d(?!\d)|\d{4}[a-z])"  # a count, or a picture's size
    r"(?P<hour>\d\d|\d(?=[.:]))[-_.:h]?(?P<minute>[0-5]\d)(?:[-_.:m]?(?P<second>[0-5]\d)s?)?"
    r"(?(second)(?:\.?\d{3}(?!\d))?|(?!\d))(?:\s?(?P<half>[AP]M)(?![a-z]))?"
    r"(?P<zone>Z(?![a-z])|[ _]?UTC|\+(?:0\d|1[0-4])[03]0(?!\d))?"
)
_TIME = re.compile(rf"{_DAY}(?:[-_ .T]{{0,3}}|\sat\s){_CLOCK}", re.IGNORECASE)
_DAY_ALONE = re.compile(rf"{_DAY}(?![\da-z])", re.IGNORECASE)
_CLOCK_ALONE = re.compile(rf"(?<!\d)(?=\d\d[-_.:]\d\d[-_.:]\d\d(?!\d)|\d{{6}}$){_CLOCK}", re.IGNORECASE)
_IN_UTC = re.compile(r"PXL_|GMT\d")  # Google's Pixel, and Zoom
_NO_CAMERA = re.compile(
    r"vid|video|img|mov|movie|mvi|pxl|gmt|rec|record|recording|screen|screenrecord(er|ing)?|screencast|from|clip|file"
    r"|whatsapp|signal|telegram|[\d.]{3,}",
    re.IGNORECASE,
)
# Folders for a year, a day or an hour; and one that a camera's card begins when the last is full.
_CHANGING_FOLDERS = re.compile(r"(?:[\\/](?:(?:19|20)\d\d[\d_. -]*(?:[\\/]\d\d)*|\d{3}[A-Z_]{5}))(?=[\\/]|$)")


class DatedName(NamedTuple):
    time: datetime | None  # with a zone only if the name has one
    has_time_of_day: bool
    camera: str  # the other words, if the name has a time of day
    camera_folder: str  # the folder's name, if the file's is a time alone
    undated_folder: str  # without its parts that are dates or numbers


def read_dated_name(path: str) -> DatedName:
    stem, (folder, folder_day) = os.path.splitext(os.path.basename(path))[0], _read_folder(os.path.dirname(path))
    found, day = _TIME.search(stem), {}
    if not found and folder_day:
        found, day = _CLOCK_ALONE.search(stem), folder_day.groupdict()
    if found and (time := _time_of(day | found.groupdict())):
        rest = _TIME.sub(" ", f"{stem[: found.start()]} {stem[found.end() :]}")  # some add the time of the end
        words = [word for word in re.findall(r"[^\W_]+", _CLOCK_ALONE.sub(" ", rest)) if not _NO_CAMERA.fullmatch(word)]
        camera = " ".join(re.sub(r"^\d{3,}", "", word) for word in words)  # a dashcam's count, as in 0042F
        camera_folder = "" if re.search(r"[^\W\d_]", rest) else os.path.basename(folder)
        return DatedName(time.replace(tzinfo=UTC) if _IN_UTC.match(stem) else time, True, camera, camera_folder, folder)
    found = _DAY_ALONE.search(stem)
    return DatedName(found and _time_of(found.groupdict()), False, "", "", folder)


@lru_cache(maxsize=4096)
def _read_folder(folder: str) -> tuple[str, re.Match[str] | None]:
    days = (day for part in reversed(PurePath(folder).parts) if (day := _DAY_ALONE.fullmatch(part)))
    return _CHANGING_FOLDERS.sub("", folder), next(days, None)


def _time_of(fields: dict[str, str | None]) -> datetime | None:
    year, month, day, hour, minute, second = (
        int(fields.get(name) or 0) for name in ("year", "month", "day", "hour", "minute", "second")
    )
    if half := fields.get("half"):
        hour = hour % 12 + 12 * (half.upper() == "PM")
    ahead = (fields.get("zone") or "").partition("+")[2] or "0000"
    zone = timezone(timedelta(hours=int(ahead[:2]), minutes=int(ahead[2:]))) if fields.get("zone") else None
    with suppress(ValueError):
        return datetime(year, month, day, hour, minute, second, tzinfo=zone) if year >= FIRST_YEAR else None
    return None
