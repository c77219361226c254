"""Limits a search to a period of real time, to a camera, or to some of the videos."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.limits import MAX_QUERY_CHARACTERS
from whenabouts.core.times import INSTANT, format_recorded
from whenabouts.core.types import Span
from whenabouts.core.wording import count, listed
from whenabouts.media.metadata.capture import Capture
from whenabouts.query.dates import WEEKDAYS, When, read_period
from whenabouts.query.questions.periods import Hours
from whenabouts.store.captures import unindexed_capture
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.numbered_pieces import may_be_a_piece
from whenabouts.store.recordings import Recording

_DAY_SECONDS = 24 * 3600
_NEAR_SECONDS = 300  # a file so near the period may hold a context, or the start of a visit


@dataclass(frozen=True)
class Filters:
    since: datetime | None = None
    until: datetime | None = None
    cameras: tuple[str, ...] = ()  # any of them
    only: Collection[Path] | None = None  # real paths; the other files of their recordings still give context
    hours: tuple[Hours, ...] = ()  # on each day, by the clock where it was recorded
    weekdays: tuple[int, ...] = ()

    @classmethod
    def of(
        cls,
        since: When | None,
        until: When | None,
        camera: str | Sequence[str] | None,
        only: Collection[Path] | None = None,
    ) -> "Filters":
        first, last = read_period(since, until)
        if first and last and first >= last:
            raise InputError(f"since ({format_recorded(first)}) must be before until ({format_recorded(last)})")
        cameras = (camera,) if isinstance(camera, str) else tuple(camera or ())
        if not all(name.strip() and len(name) <= MAX_QUERY_CHARACTERS for name in cameras):
            raise InputError('name the camera, as "whenabouts status" lists it')
        return cls(first, last, cameras, only)

    @cached_property
    def period(self) -> str:
        """As it was understood, for the user to check."""
        ends = (("from" if self.until else "since", self.since), ("until", self.until))
        days = " ".join(f"{word} {format_recorded(time)}" for word, time in ends if time)
        hours = " or ".join(f"{_on_the_clock(start)} to {_on_the_clock(end)}" for start, end in self.hours)
        weekdays = " and ".join(f"{WEEKDAYS[one].capitalize()}s" for one in self.weekdays)
        each = f"on {weekdays}" if weekdays else "on any day" * bool(hours and not days)
        return " ".join(filter(None, [days + "," * bool(days and (hours or each)), hours and f"from {hours}", each]))

    def parts_of(self, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
        """Of a stretch of time, those that lie in the period."""
        zone = start.tzinfo
        start, end = max(start, self.since or start).astimezone(zone), min(end, self.until or end).astimezone(zone)
        if not (self.hours or self.weekdays) or start > end:
            return [(start, end)] * (start < end)
        first = start.replace(hour=0, minute=0, second=0, microsecond=0)
        days = (first + timedelta(days=step) for step in range(-1, (end - first).days + 2))
        windows = (
            (max(day + timedelta(hours=since), start), min(day + timedelta(hours=until), end))
            for day in days
            if not self.weekdays or day.weekday() in self.weekdays
            for since, until in self.hours or [(0, 24)]
        )
        return sorted(one for one in windows if one[0] < one[1])

    def choose(self, videos: Sequence[IndexedVideo]) -> tuple[Sequence[IndexedVideo], list[str]]:
        """The videos to search, and notes on those that could not be judged."""
        notes = list[str]()
        if self.only is not None:
            paths = set(map(str, self.only))
            videos = [video for video in videos if video.record.path in paths]
        if self.cameras:
            notes += _left_out([video for video in videos if not video.capture.camera], "no camera's name")
            videos = _from_cameras(videos, self.cameras, notes)
        if self.period:
            notes += _left_out([video for video in videos if not video.capture.start], "no date")
            dated = [video for video in videos if video.capture.start]
            videos = [video for video in dated if self.is_in_period(video.capture, Span(0, video.duration))]
            notes += conflicting_times([video for video in dated if self._is_disputed(video)])
            if starts := [video.capture.start for video in dated if video.capture.start and not videos]:
                known = " to ".join(dict.fromkeys(map(format_recorded, (min(starts), max(starts)))))
                notes.append(f"No video was recorded {self.period}. The dates of the videos: {known}.")
            if days := sum(not video.capture.has_time_of_day for video in videos):
                notes.append(f"Only the day is known of {count(days, 'video')}, so all of it was searched.")
        return videos, notes

    def rules_out(self, path: Path) -> bool:
        """Whether a file is far from the period, by its header and name. It then need not be indexed."""
        if not (read := unindexed_capture(path)):
            return False
        capture, duration = read
        near = Span(-_NEAR_SECONDS, duration + (_DAY_SECONDS if may_be_a_piece(path, capture) else _NEAR_SECONDS))
        readings = filter(None, (capture, capture.conflict))
        return bool(capture.start) and not any(self.is_in_period(one, near) for one in readings)

    def keeps(self, recording: Recording, wanted: Collection[int], span: Span) -> bool:
        """Whether any of a span is in the period, and in one of the `wanted` files."""
        first = recording.at(span.start)
        return any(
            at in wanted and self.is_in_period(recording.files[at].capture, part.span)
            for at, part in enumerate(recording.parts(span), first)
        )

    def _is_disputed(self, video: IndexedVideo) -> bool:
        """Whether it is left out, though its other time lies in the period."""
        capture, whole = video.capture, Span(0, video.duration)
        other = capture.conflict
        return other is not None and self.is_in_period(other, whole) and not self.is_in_period(capture, whole)

    def is_in_period(self, capture: Capture, span: Span) -> bool:
        if not (self.period and capture.start):
            return not self.period
        own = Span(span.start * capture.speed, max(span.end * capture.speed, span.start * capture.speed + INSTANT))
        own = own if capture.has_time_of_day else Span(0, _DAY_SECONDS)
        return bool(self.parts_of(*(capture.start + timedelta(seconds=one) for one in (own.start, own.end))))


def _on_the_clock(hours: float) -> str:
    minutes = round(60 * hours)
    return "24:00" if minutes == 24 * 60 else f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def conflicting_times(videos: Iterable[IndexedVideo]) -> list[str]:
    """A note on those whose sources give different times."""
    if not (disputed := [video for video in videos if video.capture.conflict]):
        return []
    capture, others = disputed[0].capture, len(disputed) - 1
    more = f' The sources of {count(others, "more video")} disagree too; "whenabouts status" has each.' * bool(others)
    dated = f"{disputed[0].path.name} is dated {capture.when} by the {capture.time_source}"
    return [f"{dated}, but {capture.dispute}.{more}"]


def _left_out(videos: Sequence[IndexedVideo], lack: str) -> list[str]:
    if not videos:
        return []
    names, were = listed([video.path.name for video in videos], 3), "was" if len(videos) == 1 else "were"
    return [f"{count(len(videos), 'video')} {were} left out for having {lack} in the metadata or the name: {names}."]


def _from_cameras(videos: Sequence[IndexedVideo], asked: Sequence[str], notes: list[str]) -> list[IndexedVideo]:
    """Some words of a name will do, unless they are another camera's whole name."""
    known = {name for video in videos for name in camera_names(video)}
    chosen = set[str]()
    for name in asked:
        same = {one for one in known if _words(one) == _words(name)}
        chosen |= (found := same or {one for one in known if _words(name) in _words(one)})
        if not found:
            others = f" The cameras are: {listed(sorted(known), 10)}." if known else ""
            notes.append(f'No video is from a camera named "{name}".{others}')
    return [video for video in videos if chosen & camera_names(video)]


def real_paths(videos: Iterable[IndexedVideo]) -> set[Path]:
    """As `only` takes them."""
    return {Path(video.record.path) for video in videos}


def camera_names(video: IndexedVideo) -> set[str]:
    return set(filter(None, (video.capture.camera, video.capture.label)))


def _words(name: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", name.casefold()), ""])
