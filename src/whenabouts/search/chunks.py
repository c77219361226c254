"""Divides recordings into the chunks that are grounded, and joins the moments that cross from one to the next."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache, cached

from whenabouts.core.protocols import Video
from whenabouts.core.sorting import Sort, sort_key
from whenabouts.core.types import Moment, Pixels, Span, Track, Waypoint
from whenabouts.sources.bounds import Bounds
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.recordings import Recording
from whenabouts.store.track_parts import between, joined, shifted

M = TypeVar("M", bound=Moment)


class Size(NamedTuple):
    seconds: float  # a chunk ends with the file that fills it
    margin: float  # of the files on each side, so that what happens at its end is seen whole
    is_long_for_cameras: bool = False  # whose visitors are best told apart among many


LONG = Size(3600, 300)  # a camera may record for months, which no track could hold
SHORT = Size(300, 60)  # far quicker in a large library, since only the likeliest chunks are grounded
LONG_FOR_CAMERAS = SHORT._replace(is_long_for_cameras=True)
ONE_FILE = Size(0, 0)

_TOUCHING = 0.5  # seconds
_KEPT_TRACKS = 4


@dataclass(frozen=True)
class JoinedVideo:
    """A span of a recording, as one video."""

    recording: Recording
    span: Span

    @property
    def id(self) -> str:
        return self.recording.files[self.recording.at(self.span.start)].id

    @property
    def duration(self) -> float:
        return self.span.length

    def track(self) -> Track:
        return _joined_track(self)

    def frames(self, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
        places = [(self.recording.at(time + self.span.start), time + self.span.start) for time in times]
        files, starts = self.recording.files, self.recording.starts
        return [files[at].frames([time - starts[at]], longest_side)[0] for at, time in places]

    def pieces(self) -> Iterator[tuple[IndexedVideo, Span, float]]:
        """Each file, the span of it that is used, and where its own start lies in this video."""
        for at in range(self.recording.at(self.span.start), bisect_left(self.recording.starts, self.span.end)):
            start = self.recording.starts[at]
            yield self.recording.files[at], self.span.shifted(-start), start - self.span.start


@cached(
    LRUCache(_KEPT_TRACKS),
    lambda video: tuple((file.track_file, file.stamp, span) for file, span, _ in video.pieces()),
    Lock(),
)
def _joined_track(video: JoinedVideo) -> Track:
    tracks = ((between(file.track(), span), offset) for file, span, offset in video.pieces())
    return replace(joined(*(shifted(track, offset) for track, offset in tracks)), duration=video.duration)


@dataclass(frozen=True)
class Chunk:
    recording: Recording
    places: range  # of its files in the recording
    wanted: Sequence[int]  # those of them that are searched
    margin: float

    @property
    def files(self) -> list[IndexedVideo]:
        return [self.recording.files[at] for at in self.wanted]

    @cached_property
    def span(self) -> Span:
        starts = self.recording.starts
        return Span(
            max(starts[self.places.start] - self.margin, 0), min(starts[self.places.stop] + self.margin, starts[-1])
        )

    @property
    def times(self) -> tuple[Any, Any]:
        """Its start and its end, as matches are sorted by time."""
        file, start = self.recording.files[self.places.start], self.recording.starts[self.places.start]
        if (capture := file.capture).start and capture.has_time_of_day:  # far quicker, for a month of files
            zero = capture.start.timestamp() - start * capture.speed
            return (zero + self.span.start * capture.speed,), (zero + self.span.end * capture.speed,)
        first, last = (self.recording.match("", Moment(Span(one, one), 0)) for one in (self.span.start, self.span.end))
        return sort_key(first, Sort.TIME), sort_key(last, Sort.TIME)

    @property
    def is_joined(self) -> bool:
        return bool(self.margin) and len(self.recording.files) > 1

    @property
    def video(self) -> Video:
        return JoinedVideo(self.recording, self.span) if self.is_joined else self.recording.files[self.places.start]

    def in_picture(self, ground: Callable[[Video], Sequence[M]]) -> list[M]:
        """Moments come in the recording's time."""
        return [moment.shifted(self.span.start) for moment in ground(self.video)]

    def in_files(self, ground: Callable[[Video], Sequence[Moment]]) -> list[Moment]:
        files, starts = self.recording.files, self.recording.starts
        moments = (moment.shifted(starts[at]) for at in self.wanted for moment in ground(files[at]))
        return sorted(moments, key=lambda moment: -moment.score)


def chunks_of(recordings: Iterable[Recording], wanted: Iterable[IndexedVideo], size: Size) -> list[Chunk]:
    """Where chunks begin does not depend on what is `wanted`, and so no score does."""
    paths, chunks = {video.record.path for video in wanted}, []
    for recording in recordings:
        own_size = LONG if size.is_long_for_cameras and any(file.has_objects for file in recording.files) else size
        first = 0
        for stop in range(1, len(recording.starts)):
            if recording.starts[stop] - recording.starts[first] >= own_size.seconds or stop == len(recording.files):
                if own := [at for at in range(first, stop) if recording.files[at].record.path in paths]:
                    chunks.append(Chunk(recording, range(first, stop), own, own_size.margin))
                first = stop
    return chunks


def chunk_bounds(of_files: Bounds, chunks: Sequence[Chunk], is_picture: bool) -> Bounds:
    """`of_files` follows the files of the chunks, in their order."""
    if not any(chunk.is_joined for chunk in chunks):
        return of_files
    firsts = np.cumsum([0, *(len(chunk.wanted) for chunk in chunks)]).tolist()
    estimates = np.maximum.reduceat(of_files.estimates, firsts[:-1])

    def upper_bound(at: int) -> float:
        if is_picture and chunks[at].is_joined:  # its scores are not those of its files, so only grounding tells
            return float(estimates[at])
        return max(map(of_files.upper_bound, range(firsts[at], firsts[at + 1])))

    return Bounds(estimates, upper_bound)


def across_boundaries(
    found: Iterable[tuple[Chunk, Sequence[M]]], least_share: float = 0.5
) -> list[tuple[Recording, M]]:
    """Each moment with its recording. Two from different chunks of it that meet are one.

    The weaker lengthens the other only if it has `least_share` of its score.
    """
    by_recording: dict[Recording, list[Sequence[M]]] = {}
    for chunk, moments in found:
        by_recording.setdefault(chunk.recording, []).append(moments)
    return [(recording, one) for recording, own in by_recording.items() for one in _merged(own, least_share)]


def _merged(by_chunk: Sequence[Sequence[M]], least_share: float) -> Sequence[M]:
    if len(by_chunk) == 1:
        return by_chunk[0]
    kept: list[tuple[int, M]] = []
    numbered = ((number, moment) for number, moments in enumerate(by_chunk) for moment in moments)
    latest: list[int] = []  # the places of those that a later one may still meet
    for number, moment in sorted(numbered, key=lambda pair: pair[1].span):
        latest = [at for at in latest if moment.start - kept[at][1].end <= _TOUCHING]
        at = next((at for at in reversed(latest) if kept[at][0] != number and _may_be_one(kept[at][1], moment)), None)
        last_number, last = (number, moment) if at is None else kept[at]
        weaker, better = sorted((moment, last), key=lambda one: one.score)
        if at is not None and weaker.score >= least_share * better.score:
            whole = replace(better, span=last.span.hull(moment.span), paths=_joined_paths(last, moment))
            kept[at] = number if moment.end > last.end else last_number, whole
        elif at is not None and moment.span.overlap(last.span):
            kept[at] = number if better is moment else last_number, better
        else:
            latest.append(len(kept))
            kept.append((number, moment))
    return [moment for _, moment in kept]


def _may_be_one(one: Moment, other: Moment) -> bool:
    """Both chunks have the files between them, so one object has some of the very same boxes in each."""
    ours, theirs = ({box for path in moment.paths for _, box in path} for moment in (one, other))
    return not (ours and theirs) or not ours.isdisjoint(theirs)


def _joined_paths(earlier: Moment, later: Moment) -> tuple[tuple[Waypoint, ...], ...]:
    paths = list(earlier.paths)
    for path in later.paths:
        boxes = {box for _, box in path}
        at = next((at for at, own in enumerate(paths) if not boxes.isdisjoint(box for _, box in own)), len(paths))
        paths[at : at + 1] = [tuple(sorted({*path, *(paths[at] if paths[at:] else ())}))]
    return tuple(paths)
