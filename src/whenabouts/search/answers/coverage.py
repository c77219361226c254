"""How much was recorded in a period, and where a camera has gaps. "No" means little without that."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from whenabouts.core.times import format_day, format_length
from whenabouts.core.types import Match, Span
from whenabouts.core.wording import count, listed
from whenabouts.search.filters import Filters
from whenabouts.store.indexed_video import IndexedVideo

_SHORTEST_GAP = timedelta(minutes=1)


class Stretch(NamedTuple):
    start: datetime
    end: datetime

    @property
    def seconds(self) -> float:
        return self.end.timestamp() - self.start.timestamp()

    def __str__(self) -> str:
        start, end = f"{self.start:%H:%M}", f"{self.end:%H:%M}"
        if (self.end - timedelta(seconds=1)).date() <= self.start.date():
            return f"from {start} to {'24:00' if self.end.date() > self.start.date() else end}{format_day(self.start)}"
        return f"from {start} on {self.start.date()} to {end}{format_day(self.end) or ' today'}"


@dataclass(frozen=True)
class Camera:
    """A fixed one."""

    name: str
    videos: Sequence[IndexedVideo]
    filters: Filters

    @cached_property
    def recorded(self) -> list[Stretch]:
        """Within the period, and in order."""
        whole: list[Stretch] = []
        for one in sorted(filter(None, map(stretch_of, self.videos))):
            if whole and one.start <= whole[-1].end:
                whole[-1] = Stretch(whole[-1].start, max(whole[-1].end, one.end))
            else:
                whole.append(one)
        return [Stretch(*part) for one in whole for part in self.filters.parts_of(*one)]

    @cached_property
    def gaps(self) -> list[Stretch]:
        if not (recorded := self.recorded):
            return []
        zone = recorded[0].start.tzinfo
        first, last, day = recorded[0].start, recorded[-1].end, timedelta(days=1)
        if self.filters.hours:  # the rest of those hours is missing too, on the days that were recorded
            around = self.filters.parts_of(first - day, last + day)
            first, last = next(a for a, b in around if b > first), next(b for _, b in around if b >= last)
        first = (self.filters.since or first).astimezone(zone)
        now = max(datetime.now(zone), recorded[-1].end)
        last = min(self.filters.until or (now if self.filters.since else last), now).astimezone(zone)
        ends = zip((first, *(one.end for one in recorded)), (*(one.start for one in recorded), last), strict=True)
        missing = (
            Stretch(*part)
            for start, end in ends
            if end - start >= _SHORTEST_GAP
            for part in self.filters.parts_of(start, end)
        )
        return [one for one in missing if one.end - one.start >= _SHORTEST_GAP]

    @property
    def seconds(self) -> float:
        untimed = sum(one.duration for one in self.videos if not stretch_of(one))
        return untimed + sum(one.seconds for one in self.recorded)


@dataclass(frozen=True)
class Coverage:
    cameras: Sequence[Camera]
    others: Sequence[IndexedVideo]
    filters: Filters
    silent: Sequence[str] = ()  # the cameras that recorded only at other times

    @classmethod
    def of(cls, videos: Iterable[IndexedVideo], filters: Filters, among: Sequence[IndexedVideo] = ()) -> "Coverage":
        """The `videos` passed the filters, from `among` all."""
        by_camera, others = dict[object, list[IndexedVideo]](), list[IndexedVideo]()
        for video in videos:
            (by_camera.setdefault(camera_key(video), []) if video.has_objects else others).append(video)
        cameras = [Camera(_name_of(own), own, filters) for own in by_camera.values()]
        at_any_time = Filters(cameras=filters.cameras, only=filters.only).choose(among)[0] if filters.period else ()
        rest = {camera_key(one): one for one in at_any_time if one.has_objects and one.capture.start}
        silent = {_name_of([one]) for key, one in rest.items() if key not in by_camera} - {one.name for one in cameras}
        return cls(sorted(cameras, key=lambda one: one.name), others, filters, sorted(silent))

    @property
    def has_gaps(self) -> bool:
        return bool(self.silent) or any(camera.gaps for camera in self.cameras)

    @property
    def videos(self) -> Iterator[IndexedVideo]:
        yield from (video for camera in self.cameras for video in camera.videos)
        yield from self.others

    @property
    def seconds(self) -> float:
        return sum(one.seconds for one in self.cameras) + sum(one.duration for one in self.others)

    def __str__(self) -> str:
        kinds = (len(self.cameras), "camera"), (len(self.others), "other video" if self.cameras else "video")
        text = f"Searched {format_length(self.seconds)} of {' and '.join(count(*one) for one in kinds if one[0])}"
        if gaps := [(gap, camera) for camera in self.cameras for gap in camera.gaps]:
            gap, camera = max(gaps, key=lambda one: one[0].seconds)
            which = f"{len(gaps):,} gaps, the longest" if gaps[1:] else "a gap"
            text += f", with {which} {gap}" + f" ({camera.name})" * (len(self.cameras) > 1)
        return f"{text}." + f" Nothing is from {listed(self.silent, 3)}." * bool(self.silent)


def camera_key(video: IndexedVideo) -> object:
    """Undated files may lie in one folder only by chance."""
    return video.capture.series if video.capture.start or video.capture.first_timestamp else video.path


def stretch_of(video: IndexedVideo) -> Stretch | None:
    start, end = video.capture.at(0), video.capture.at(video.duration)
    return Stretch(start, end) if isinstance(start, datetime) and isinstance(end, datetime) else None


def on_the_clock(match: Match) -> tuple[object, Span]:
    """Its camera and its seconds there, which compare across files. With no time of day, its own file's."""
    if not isinstance(match.recorded_at, datetime):
        return match.address, Span(match.start * match.speed, match.end * match.speed)
    start = match.recorded_at.timestamp()
    return (match.camera, match.stream), Span(start, start + match.clock_length)


def _name_of(videos: Sequence[IndexedVideo]) -> str:
    capture = videos[0].capture
    is_only_a_folder = capture.camera_source == "folder" and not videos[1:]
    return videos[0].path.name if is_only_a_folder else capture.label or capture.camera or videos[0].path.name
