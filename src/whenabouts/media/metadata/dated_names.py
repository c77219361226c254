"""Reads the time and the camera from a path, such as `porch_20260301_020000.mp4` or `porch/2026/03/01/02.00.00.mp4`."""

import re
from typing import NamedTuple

from whenabouts.media.metadata.dated_folders import DatedFolder, read_dated_folder
from whenabouts.media.metadata.layouts import fitting_layouts
from whenabouts.media.metadata.time_fields import (
    HALF_DAY,
    MONTH_NAME,
    UNIX_TIME,
    ZONE,
    NamedTime,
    month_number,
    time_of,
)

# The year comes first, since 03-04-2026 may be either of two days.
_DAY = r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.年]?(?P<month>[01]\d)[-_.月]?(?P<day>[0-3]\d)日?"
_CLOCK = (
    r"(?!00\d\d(?!\d)|\d{4}[a-y])"  # a count, or a picture's size
    r"(?P<hour>\d\d|\d(?=[.:]))[-_.:h ]?(?P<minute>[0-5]\d)(?:[-_.:m ]?(?P<second>[0-5]\d)s?)?"
    rf"(?(second)(?:[.,]?\d{{3}}(?:\d{{3}})?(?!\d))?|(?!\d))(?P<half>{HALF_DAY})?(?P<zone>(?(second){ZONE}|Z\b))?"
)
_AT = r"\s(?:[^\W\d]{1,4}\.?\s){1,2}(?=\d\d?[.:]\d\d)"  # in any language
_TIME = re.compile(rf"{_DAY}(?:[-_ .,T]{{0,3}}|{_AT}){_CLOCK}", re.IGNORECASE)
_DAY_ALONE = re.compile(rf"{_DAY}(?![\da-z])", re.IGNORECASE)
_CLOCK_ALONE = re.compile(
    rf"(?<!\d)(?=\d\d?[-_.:h]\d\d[-_.:m]\d\d(?!\d)|\d{{6}}$|(?<!.)(?:\d{{6}}(?!\d)|\d\d[-_.:h]\d\d$)){_CLOCK}", re.I
)
_WITHIN_HOUR = re.compile(r"(?P<minute>[0-5]\d)(?:[-_.:m]?(?P<second>[0-5]\d)s?)?", re.IGNORECASE)
_UNIX_TIME = re.compile(rf"(?<!\d)(?<!\d[a-f])(?P<unix>{UNIX_TIME})(?![\da-z])", re.IGNORECASE)
_SPELT_DAYS = [
    re.compile(rf"(?<![^\W_]){first}[-_. ]?{second}(?:st|nd|rd|th)?,?[-_. ]?{third}(?!\d)")
    for year, month, day in [(r"(?P<year>(?:19|20)\d\d)", rf"(?P<month>{MONTH_NAME})", r"(?P<day>[0-3]?\d)")]
    for first, second, third in [(day, month, year), (month, rf"{day}(?!\d)", year), (year, month, day)]
]
_HAS_MONTH = re.compile(MONTH_NAME)
_HALF_DAY_FIRST = re.compile(r"\s?(?:(上午|午前|오전)|下午|午後|오후)\s?([\d.]+)")
_NO_CAMERA = re.compile(
    r"vid|video|img|mov|movie|mvi|rec|record|recording|screen|screenrecord(er|ing)?|screencast|from|clip|file|to"
    r"|whatsapp|signal|telegram|normal|event|motion|alarm|manual|continuous|[\d.]{3,}|\d+x\d+|\d{3,4}[pi]",
    re.IGNORECASE,
)
_FLAGS = re.compile(r"\[[^\]]*\]|(?<![^\W_])(?=[a-f]*\d)[\da-f]{6,}(?![^\W_])", re.IGNORECASE)  # and random ids


class DatedName(NamedTuple):
    time: NamedTime | None
    camera: str  # what the path calls it, beside a time
    is_from_folder: bool
    undated_folder: tuple[str, ...]  # the same for all of one camera's files
    folder_day: NamedTime | None = None  # of a file that has only a number, which is less sure than any other time


def read_dated_name(folder: str, stem: str) -> DatedName:
    dated = read_dated_folder(folder)
    if not any(map(str.isdigit, stem)):
        return _by_folder_alone(dated, stem)
    return _by_layout(dated, stem) or _by_rule(dated, _in_usual_order(stem))


def _by_folder_alone(folder: DatedFolder, stem: str) -> DatedName:
    """Some recorders give each recording a folder that is named for its time, and call every file `video`."""
    if _NO_CAMERA.fullmatch(stem) and folder.parts:
        found = _TIME.fullmatch(folder.parts[-1])
        if (found or "second" in folder.fields) and (time := time_of(found.groupdict() if found else folder.fields)):
            return _named_by_folder(time, folder.undated)
    return DatedName(None, "", False, folder.undated)


def _by_layout(folder: DatedFolder, stem: str) -> DatedName | None:
    parts = (*folder.parts, stem)
    for layout, fields in fitting_layouts(parts):
        if time := time_of(fields):
            names = [value or "" for name, value in fields.items() if name.startswith("camera")]
            above = read_dated_folder("/".join(parts[: -layout.depth])).undated
            undated = tuple(part for part in above if part.lower() not in layout.folders)
            if layout.has_camera and not names:
                return _named_by_folder(time, undated)
            camera = " ".join(names).replace("_", " ").strip()
            return DatedName(time, camera, bool(names) and names[0] in parts[-layout.depth : -1], undated)
    return None


def _by_rule(folder: DatedFolder, stem: str) -> DatedName:
    candidates = (_TIME, {}), *([(_CLOCK_ALONE, folder.fields)] if folder.fields else []), (_UNIX_TIME, {})
    if time := _within_folder(folder.fields, stem):
        return _named_by_folder(time, folder.undated)
    for expression, known in candidates:
        if (found := expression.search(stem)) and (time := time_of({**known, **found.groupdict()})):
            before, after = stem[: found.start()], _FLAGS.sub(" ", _TIME.sub(" ", stem[found.end() :]))
            rest = _CLOCK_ALONE.sub(" ", _DAY_ALONE.sub(" ", f"{before} {after}"))  # some add the time of the end
            words = [word for word in re.findall(r"[^\W_]+", rest) if not _NO_CAMERA.fullmatch(word)]
            if words or re.search(r"[^\W\d_]", rest):
                return DatedName(time, " ".join(re.sub(r"^\d{3,}", "", word) for word in words), False, folder.undated)
            return _named_by_folder(time, folder.undated)
    day = time_of(found.groupdict()) if (found := _DAY_ALONE.search(stem)) else None
    folder_day = time_of({**folder.fields, "hour": None, "minute": None, "second": None}) if stem.isdigit() else None
    return DatedName(day, "", False, folder.undated, folder_day)


def _within_folder(known: dict[str, str], stem: str) -> NamedTime | None:
    """The time of a file whose name only goes on where its folders stop."""
    if "minute" in known:
        return time_of({**known, "second": stem}) if len(stem) == 2 and stem.isdigit() else None
    if "hour" not in known or not (found := _WITHIN_HOUR.fullmatch(stem)):
        return None
    if stem.isdigit() and found["second"] and found["minute"] == known["hour"]:  # 14/1405 repeats the hour
        return time_of({**known, "minute": found["second"]})
    return time_of({**known, **found.groupdict()})


def _in_usual_order(stem: str) -> str:
    """With a spelt month as a number, and the half of the day after the clock."""
    for expression in _SPELT_DAYS if _HAS_MONTH.search(stem) else ():
        stem = expression.sub(lambda one: f"{one['year']}-{month_number(one['month']):02}-{one['day']:0>2}", stem)
    return stem if stem.isascii() else _HALF_DAY_FIRST.sub(lambda one: f" {one[2]} {'AM' if one[1] else 'PM'}", stem)


def _named_by_folder(time: NamedTime, undated: tuple[str, ...]) -> DatedName:
    return DatedName(time, undated[-1] if undated else "", True, undated)
