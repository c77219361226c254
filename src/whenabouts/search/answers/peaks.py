"""The busiest or the quietest hour, day or camera, and the most that were there at once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import numpy as np

from whenabouts.core.times import format_time
from whenabouts.core.types import Match, Span
from whenabouts.search.answers.coverage import Coverage, Stretch, on_the_clock
from whenabouts.store.indexed_video import IndexedVideo

_STEP = 10.0  # seconds
_BINS = (1800, 60), (7200, 600), (np.inf, 3600)  # up to so many seconds of footage, a bin has so many
_TOGETHER = 0.01  # seconds; times on the clock are rounded
_FAIR_SHARE = 0.5  # of the fullest bin must be recorded, or it is quiet only for lack of footage


def peak_of(matches: Sequence[Match], coverage: Coverage, unit: str, is_most: bool) -> tuple[str | None, list[Match]]:
    """Its name, such as "from 16:00 to 17:00", and its matches."""
    videos = {one.path: one for one in coverage.videos}
    name, step = _namer(coverage, unit)
    found = defaultdict[str, list[Match]](list)
    for match in matches:
        found[name(videos.get(match.address), match.start)].append(match)
    found.pop("", None)
    if not is_most:
        recorded = Counter(
            name(video, time)
            for video in videos.values()
            for time in np.arange(0, video.duration, step).tolist()
            if coverage.filters.is_in_period(video.capture, Span(time, time + 1e-3))
        )
        least = _FAIR_SHARE * max(recorded.values(), default=0) * (unit != "camera")
        found = defaultdict(list, {one: found[one] for one, steps in recorded.items() if one and steps >= least})
    best = (max if is_most else min)(found, key=lambda one: len(found[one]), default=None)
    return best, found[best] if best else []


def _namer(coverage: Coverage, unit: str) -> tuple[Callable[[IndexedVideo | None, float], str], float]:
    cameras = {video.path: camera.name for camera in coverage.cameras for video in camera.videos}
    spans = (Stretch(own[0].start, own[-1].end).seconds for one in coverage.cameras if (own := one.recorded))
    longest = max((*spans, *(one.duration for one in coverage.videos)), default=0)
    seconds = 3600 if unit else next(length for most, length in _BINS if longest <= most)

    def name(video: IndexedVideo | None, time: float) -> str:
        if not video or unit == "camera":
            return f"at {cameras[video.path]}" if video and video.path in cameras else ""
        at = video.capture.at(time)
        if at and unit == "day":
            return f"on {at:%A, %Y-%m-%d}"
        if not isinstance(at, datetime):
            start = time // seconds * seconds
            return (
                f"from {format_time(start)} to {format_time(min(start + seconds, video.duration))} in {video.path.name}"
            )
        first = at.replace(second=0, microsecond=0) - timedelta(minutes=at.minute % (seconds // 60))
        last = first + timedelta(seconds=seconds)
        return f"from {first:%H:%M} to {last:%H:%M}" if unit == "time of day" else str(Stretch(first, last))

    return name, max(_STEP, seconds / 12)


def at_the_peak(matches: Sequence[Match]) -> list[Match]:
    """Each stretch that was searched has given its own."""
    placed = [(*on_the_clock(one), one) for one in matches]
    crowds = (
        [match for other, span, match in placed if other == camera and span.start <= own.start + _TOGETHER < span.end]
        for camera, own, _ in placed
    )
    return max(crowds, key=len, default=[])
