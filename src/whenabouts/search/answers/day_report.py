"""One page for a period: each camera's visits, its counts by the hour, its sounds, its gaps and what was unusual."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from whenabouts.core.jpeg import jpeg_url
from whenabouts.core.pages import page_bytes
from whenabouts.core.times import format_length, format_time
from whenabouts.core.types import SEEN, Match
from whenabouts.export.portraits import still_or_none
from whenabouts.search.answers.coverage import Camera, Coverage
from whenabouts.search.answers.headline import tally
from whenabouts.search.answers.periods import or_the_last_week
from whenabouts.search.answers.understanding import to_the_minute
from whenabouts.search.answers.unusual import FEWEST_TO_COMPARE, UNUSUAL, by_camera, compared_activity
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import Pipeline
from whenabouts.store.indexed_video import IndexedVideo

MOST_STILLS = 200
AFTER_HEADING = '<p id="overview">'  # which tells an earlier report from any other file

_MOST_GAPS = 12  # a camera that records only motion has hundreds
_STILL_SIDE = 320
_HOUR = timedelta(hours=1)


class Hour(NamedTuple):
    visits: int
    recorded: float  # the share of it


class Visit(NamedTuple):
    name: str
    day: str
    time: str
    length: str
    file: str
    reason: str | None  # why it is unusual
    still: str | None


class Section(NamedTuple):
    name: str
    summary: str
    days: dict[date, list[Hour]]
    visits: list[Visit]
    sounds: list[tuple[str, list[Visit]]]
    gaps: list[str]
    can_compare: bool


@dataclass(frozen=True)
class Report:
    overview: str
    period: str
    notes: Sequence[str]
    cameras: Sequence[tuple[Camera, list[Match]]]
    matches: list[Match]  # by time

    def html(self) -> bytes:
        """Past `MOST_STILLS`, what is unusual and then what is longest has one."""
        seen = [one for one in self.matches if not one.offline and (SEEN in one.sources or UNUSUAL in one.texts)]
        first = sorted(seen, key=lambda one: (UNUSUAL not in one.texts, -one.span.length))[:MOST_STILLS]
        stills = {id(one): still_or_none(one, _STILL_SIDE) for one in first}
        sections = [_section(camera, matches, stills) for camera, matches in self.cameras]
        notes = [*self.notes, *[f"Only {MOST_STILLS} visits have a still."] * (len(seen) > MOST_STILLS)]
        title = f"Report {to_the_minute(self.period)}".strip()
        return page_bytes("day.html", title=title, overview=self.overview, notes=notes, sections=sections)


def report_on(videos: Sequence[IndexedVideo], pipeline: Pipeline, narrowing: Narrowing) -> Report:
    filters = or_the_last_week(narrowing.filters, videos)
    results = compared_activity(videos, pipeline, replace(narrowing, filters=filters))
    coverage, matches = Coverage.of(results.videos, filters, videos), results.matches
    heard = [one for one in coverage.others if any(match.address == one.path for match in matches)]
    cameras = [*coverage.cameras, *(Camera(one.path.name, [one], filters) for one in heard)]
    unusual = sum(UNUSUAL in one.texts for one in matches)
    told = f"{tally(matches).capitalize()}{f', of which {unusual:,} unusual' * bool(unusual)}. {coverage}"
    overview = told if cameras else f"No fixed camera was recorded {filters.period or 'here'}."
    return Report(
        overview, filters.period, results.notes, list(zip(cameras, by_camera(cameras, matches), strict=True)), matches
    )


def _section(camera: Camera, matches: Sequence[Match], stills: dict[int, bytes | None]) -> Section:
    def visit(match: Match) -> Visit:
        at, content = match.recorded_at, stills.get(id(match))
        time = f"{at:%H:%M:%S}" if isinstance(at, datetime) else format_time(match.start)
        still = jpeg_url(content) if content else None
        file, length = f"{match.video.name} at {format_time(match.start)}", format_length(match.clock_length)
        return Visit(
            match.query, f"{at:%A, %Y-%m-%d}" if at else "", time, length, file, match.texts.get(UNUSUAL), still
        )

    seen = [one for one in matches if SEEN in one.sources]
    heard = sorted((one for one in matches if SEEN not in one.sources), key=lambda one: one.query)
    sounds = [(name, list(map(visit, own))) for name, own in groupby(heard, lambda one: one.query)]
    longest = sorted(camera.gaps, key=lambda one: -one.seconds)[:_MOST_GAPS]
    gaps = [f"{str(one).capitalize()} ({format_length(one.seconds)})" for one in sorted(longest)]
    gaps += [f"And {len(camera.gaps) - len(longest):,} shorter ones"] * (len(camera.gaps) > len(longest))
    summary = f"{tally(matches).capitalize()} in {format_length(camera.seconds)} of recording."
    sounds.sort(key=lambda one: -len(one[1]))
    return Section(
        camera.name,
        summary,
        _days(camera, seen),
        list(map(visit, seen)),
        sounds,
        gaps,
        len(matches) > FEWEST_TO_COMPARE,
    )


def _days(camera: Camera, visits: Sequence[Match]) -> dict[date, list[Hour]]:
    counts = Counter((at.date(), at.hour) for one in visits if isinstance(at := one.recorded_at, datetime))
    recorded: dict[tuple[date, int], float] = dict.fromkeys(counts, 0.0)
    for start, end in camera.recorded:
        hour = start.replace(minute=0, second=0, microsecond=0)
        while hour < end:
            share = (min(end, hour + _HOUR) - max(start, hour)) / _HOUR
            recorded[hour.date(), hour.hour] = recorded.get((hour.date(), hour.hour), 0) + share
            hour += _HOUR
    days = sorted({day for day, _ in recorded})
    return {day: [Hour(counts[day, at], recorded.get((day, at), 0)) for at in range(24)] for day in days}
