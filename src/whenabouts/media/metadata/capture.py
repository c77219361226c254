"""When a video was recorded, and by which camera, from its path, tags and sidecar. See docs/reference/time.md."""

# ruff: noqa: PTH122 (pathlib is slow for thousands)

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Literal

from whenabouts.core.addresses import split_address
from whenabouts.core.photos import is_photo
from whenabouts.core.times import format_recorded
from whenabouts.media.metadata.dated_names import DatedName, read_dated_name
from whenabouts.media.metadata.makes import Tags, camera_model, is_android
from whenabouts.media.metadata.piece_names import read_piece
from whenabouts.media.metadata.stamps import Source, Stamp, Zone, creation_stamp, from_name, recorded_stamps
from whenabouts.media.metadata.time_fields import DAY
from whenabouts.media.metadata.weighing import days_apart, start_of, weigh

CameraSource = Literal["metadata", "file name", "folder"]

SIDECAR = "sidecar."  # begins the names of the tags that are from one

_GUESSES: dict[Zone | None, str] = {
    "utc": "zone guessed: read as UTC",
    "local": "zone guessed: read as local time",
    "guessed": "zone guessed from the difference between two clocks",
}
_NUMBER = re.compile(r"\d{1,12}(?:\.\d+)?")
_TIME_LAPSE = re.compile(r"(?:time|hyper)[ _-]?lapse", re.IGNORECASE)
_USUAL_SPEEDS = 0.55, 1.9  # a phone takes fewer frames in the dark than it states
_FASTEST = 100_000.0  # a frame an hour
_TRIP = timedelta(days=7)  # files may be named for the day on which it began


@dataclass(frozen=True)
class Capture:
    start: datetime | None = None  # with its zone
    has_time_of_day: bool = True  # or else `start` is the midnight that begins its day
    time_source: Source | None = None
    zone: Zone | None = None
    conflict: "Capture | None" = None  # what a less trusted source says, if that is another time
    speed: float = 1.0  # seconds on the clock to one of video
    named_time: datetime | None = None  # the time of day that its path gives
    camera: str | None = None
    camera_source: CameraSource | None = None
    label: str = ""  # what its name or folder calls the camera, even if the metadata names a model
    series: tuple[object, ...] = ()  # the same for all the files of one recording
    first_timestamp: float = 0.0  # some recorders let it run on from file to file

    @property
    def zone_is_guessed(self) -> bool:
        return self.has_time_of_day and self.zone in _GUESSES

    @property
    def when(self) -> str:
        return format_recorded(time) if (time := self.at(0)) else "no date"

    @property
    def dispute(self) -> str | None:
        return f"the {self.conflict.time_source} says {self.conflict.when}" if self.conflict else None

    def only_the_day(self) -> "Capture":
        midnight = self.start and self.start.replace(hour=0, minute=0, second=0, microsecond=0)
        return replace(self, start=midnight, has_time_of_day=False)

    def at(self, seconds: float) -> datetime | date | None:
        if self.start and self.has_time_of_day:
            return self.start + timedelta(milliseconds=round(1000 * seconds * self.speed))
        return self.start and self.start.date()

    def describe(self) -> str:
        """With where each fact is from."""
        zone = _GUESSES[self.zone] if self.zone_is_guessed else None
        speed = f"played at {self.speed:g} times its speed" if self.speed != 1 else None
        sources = ", ".join(filter(None, (self.time_source, zone, speed, self.dispute and f"but {self.dispute}")))
        when = f"{self.when} ({sources})" if self.start else self.when
        return f"{when}, {self.camera} ({self.camera_source})" if self.camera else when


def read_capture(path: str, tags: Tags, duration: float) -> Capture:
    file, stream = split_address(path)
    folder, name = os.path.split(file)
    piece = read_piece(stem := os.path.splitext(name)[0], duration)
    sidecar = {name.removeprefix(SIDECAR): value for name, value in tags.items() if name.startswith(SIDECAR)}
    named, model = read_dated_name(folder, piece.name), camera_model(tags) or camera_model(sidecar)
    label, speed = "" if is_android(tags) else named.camera, _speed({**sidecar, **tags}, stem)
    lens = tags.get("stream_name", "")
    alone = is_photo(path) and path  # a burst of photos is no recording
    named_by: CameraSource = "folder" if named.is_from_folder else "file name"
    named_time = named.time.time if named.time and named.time.has_time_of_day else None
    capture = partial(
        Capture,
        speed=speed or 1.0,
        named_time=named_time,
        camera=f"{model or label} {lens}".strip() or None,
        camera_source="metadata" if model or lens else named_by if label else None,
        label=label,
        series=(named.undated_folder, named.camera.casefold(), model, tags.get("size", ""), speed, alone or stream),
        first_timestamp=_number(tags, "first_timestamp"),
    )
    length, offset = (timedelta(seconds=(speed or 1) * one) for one in (duration, piece.offset or 0))
    if not (stamps := _by_trust(named, tags, sidecar, length, offset)):
        return capture()
    best, conflict = weigh(stamps)
    # "Part 2" may be a recording of its own, unless its name has another's time. A piece's end is not the recording's.
    is_lost = bool(named_time) if piece.offset is None else bool(offset) and best.shifts[0] < timedelta(0)
    other = _dated(capture, conflict, is_placed=True) if conflict else None
    return _dated(partial(capture, conflict=other), best, is_placed=bool(speed) and not is_lost)


def _dated(capture: Callable[..., Capture], stamp: Stamp, is_placed: bool) -> Capture:
    """`is_placed` tells whether its moments' times of day follow from the stamp."""
    dated = capture(start=start_of(stamp), time_source=stamp.source, zone=stamp.zone)
    return dated if is_placed and stamp.precision < DAY else dated.only_the_day()


def _by_trust(named: DatedName, tags: Tags, sidecar: Tags, length: timedelta, offset: timedelta) -> list[Stamp]:
    """Converting a file keeps its name and changes `creation_time`, so the name comes before that."""
    recorded, created = list(recorded_stamps(tags, sidecar, length, offset)), creation_stamp(tags, length, offset)
    time = named.time or (None if recorded or created else named.folder_day)
    name = time and from_name(time, offset)
    is_vague = name and created and name.precision == DAY and days_apart(name, created) < _TRIP
    return [*recorded, *filter(None, (created, name) if is_vague else (name, created))]


def _speed(tags: Tags, stem: str) -> float | None:
    """None for a time-lapse that does not state it."""
    taken, speed = _number(tags, "com.android.capture.fps"), _number(tags, "speed")
    if speed := speed or (taken and _number(tags, "rate") / taken):
        return 1.0 if _USUAL_SPEEDS[0] < speed < _USUAL_SPEEDS[1] else min(float(f"{speed:.3g}"), _FASTEST)
    return None if _TIME_LAPSE.search(f"{stem} {tags.get('com.apple.photos.capturemode', '')}") else 1.0


def _number(tags: Tags, name: str) -> float:
    return float(text) if _NUMBER.fullmatch(text := tags.get(name, "")) else 0.0
