"""What stands out among a camera's own visits and sounds: a rare kind, an odd hour, a long stay, an untrodden place."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from statistics import median

from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.times import format_length
from whenabouts.core.types import SEEN, Match
from whenabouts.search.activity_list import list_activity
from whenabouts.search.answers.coverage import Camera, Coverage
from whenabouts.search.answers.periods import WEEK
from whenabouts.search.filters import Filters, real_paths
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.ranking import Results
from whenabouts.store.indexed_video import IndexedVideo

UNUSUAL = "unusual"  # among a match's details

FEWEST_TO_COMPARE = 5
_RARE = 0.05  # of the others, of which there must be enough to tell that
_LONG_STAY, _LONGER_SECONDS = 3.0, 30.0  # times the usual, and at least so much more
_FEWEST_DAYS = 2  # others on which that hour was recorded
_CELLS, _UNTRODDEN = 6, 0.5  # across the picture; the share of its path that is where no other went


def list_unusual(videos: Sequence[IndexedVideo], pipeline: Pipeline, narrowing: Narrowing) -> Results:
    results = compared_activity(videos, pipeline, narrowing)
    return replace(results, matches=[one for one in results.matches if UNUSUAL in one.texts])


def compared_activity(videos: Sequence[IndexedVideo], pipeline: Pipeline, narrowing: Narrowing) -> Results:
    """All the activity of the period. What stands out from that and from the week before has the reason."""
    filters = narrowing.filters
    chosen, notes = filters.choose(videos)
    own, wanted = {one.path: one for one in chosen}, {one.capture.series for one in chosen}
    starts = [one.capture.start for one in chosen if one.capture.start]
    related = (one for one in videos if one.capture.series in wanted and one.capture.start)
    is_all_dated = starts and len(starts) == len(chosen)
    wider = Filters(min(starts) - WEEK if is_all_dated else None, filters.until, only=real_paths([*chosen, *related]))
    usual = list_activity(videos, pipeline, replace(narrowing, filters=wider))
    reasons: dict[int, str] = {}
    cameras = Coverage.of(usual.videos, wider).cameras
    for camera, matches in zip(cameras, by_camera(cameras, usual.matches), strict=True):
        reasons |= _reasons(camera, matches)
    matches = [
        replace(one, details=(*one.details, (UNUSUAL, reasons[id(one)]))) if id(one) in reasons else one
        for one in usual.matches
        if one.address in own and filters.is_in_period(own[one.address].capture, one.span)
    ]
    too_few = ["too little is recorded to know what is usual"] * (0 < len(usual.matches) <= FEWEST_TO_COMPARE)
    searched = [one for one in usual.videos if one.path in own]
    notes = [*dict.fromkeys([*notes, *usual.notes])]
    return replace(
        usual,
        matches=sort_matches(matches, Sort.TIME),
        videos=searched,
        notes=notes,
        obstacles=[*usual.obstacles, *too_few],
    )


def by_camera(cameras: Sequence[Camera], matches: Sequence[Match]) -> list[list[Match]]:
    places: dict[Path, int] = {video.path: at for at, camera in enumerate(cameras) for video in camera.videos}
    found: list[list[Match]] = [[] for _ in cameras]
    for match in (one for one in matches if one.address in places):
        found[places[match.address]].append(match)
    return found


def _reasons(camera: Camera, matches: Sequence[Match]) -> dict[int, str]:
    kinds, senses = defaultdict[str, list[Match]](list), Counter(SEEN in one.sources for one in matches)
    for match in matches:
        kinds[match.query].append(match)
    days, reasons = _days_by_hour(camera), defaultdict[int, list[str]](list)
    for own in kinds.values():
        total = senses[SEEN in own[0].sources]
        rare = [(one, f"{len(own)} of {total:,} was that") for one in own if len(own) <= max(_RARE * total, total > 10)]
        rare = [(one, why.replace(" was ", " were ") if own[1:] else why) for one, why in rare]
        for match, reason in (*rare, *_odd_hours(own, days), *_long_stays(own), *_odd_places(own)):
            reasons[id(match)].append(reason)
    return {key: "; ".join(own) for key, own in reasons.items()}


def _days_by_hour(camera: Camera) -> dict[int, set[date]]:
    days = defaultdict[int, set[date]](set)
    for start, end in camera.recorded:
        for step in range(int((end - start).total_seconds() // 3600) + 2):
            time = min(start + timedelta(hours=step), end)
            days[time.hour].add(time.date())
    return days


def _odd_hours(own: Sequence[Match], recorded: dict[int, set[date]]) -> Iterator[tuple[Match, str]]:
    times, busy = (
        [(one, at) for one in own if isinstance(at := one.recorded_at, datetime)],
        defaultdict[int, set[date]](set),
    )
    for _, time in times:
        for near in (time + timedelta(hours=step) for step in (-1, 0, 1)):
            busy[near.hour].add(near.date())
    for match, time in times if len(own) > FEWEST_TO_COMPARE else ():
        if len(others := recorded[time.hour] - {time.date()}) >= _FEWEST_DAYS and not busy[time.hour] & others:
            yield match, f"none came near that hour on {len(others)} other days"


def _long_stays(own: Sequence[Match]) -> Iterator[tuple[Match, str]]:
    lengths = sorted(one.clock_length for one in own)
    if len(lengths) > FEWEST_TO_COMPARE:
        usual, longer = median(lengths), lengths[-2 - int(_RARE * len(lengths))]
        for match in own:
            if (length := match.clock_length) > max(_LONG_STAY * usual, usual + _LONGER_SECONDS, 1.5 * longer):
                yield match, f"it lasted {format_length(length)}, where {format_length(usual)} is usual"


def _odd_places(own: Sequence[Match]) -> Iterator[tuple[Match, str]]:
    def cells(match: Match) -> set[tuple[int, int]]:
        feet = ((box.centre[0], box.y + box.h) for path in match.paths for _, box in path)
        return {(min(int(x * _CELLS), _CELLS - 1), min(int(y * _CELLS), _CELLS - 1)) for x, y in feet}

    trodden = list(map(cells, own))
    visits = Counter(cell for one in trodden for cell in one)
    for match, path in zip(own, trodden, strict=True) if _RARE * len(own) >= 1 else ():
        if len(path) > 1 and sum(visits[cell] == 1 for cell in path) >= _UNTRODDEN * len(path):
            yield match, f"it went where none of {len(own) - 1:,} others did"
