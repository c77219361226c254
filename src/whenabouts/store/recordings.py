"""Finds the consecutive files of one camera, which are one recording."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path

from whenabouts.core.addresses import split_address
from whenabouts.core.limits import MAX_PADDING
from whenabouts.core.times import INSTANT
from whenabouts.core.types import Match, Moment, Part, Span
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.numbered_pieces import with_piece_times

# Names give whole seconds, and recorders lose or repeat a few between files. Short clips must fit more closely.
_LEAST_SLACK, _MOST_SLACK, _SLACK_SHARE = 1.0, 5.0, 0.05
_TIMESTAMP_SLACK = 0.5


class Recording:
    """Its time is that of its files, played one after another. Most recordings are one file."""

    def __init__(self, files: Sequence[IndexedVideo]) -> None:
        self.files = files
        self.starts = [0.0, *accumulate(file.duration for file in files)]  # and the end

    def at(self, time: float) -> int:
        """The place of the file that has this time."""
        return bisect(self.starts, time + INSTANT, 1, len(self.files)) - 1

    def parts(self, span: Span) -> tuple[Part, ...]:
        first = self.at(span.start)
        places = range(first, max(self.at(span.end - 2 * INSTANT), first) + 1)
        own = ((self.files[at], span.shifted(-self.starts[at])) for at in places)
        return tuple(_part(file, Span(max(one.start, 0), min(one.end, file.duration))) for file, one in own)

    def match(self, query: str, moment: Moment) -> Match:
        """From a moment in the recording's time to a match in that of the file where it begins."""
        at = self.at(moment.start)
        if len(self.files) == 1:
            return as_match(self.files[at], query, moment)
        own, parts = moment.shifted(-self.starts[at]), self.parts(moment.span)
        match = as_match(self.files[at], query, replace(own, span=Span(max(own.start, 0), own.end)))
        contexts = self.parts(moment.context) if moment.context else ()
        is_elsewhere = any(part.video != match.video for part in contexts)
        return replace(
            match,
            parts=parts if len(parts) > 1 else (),
            context_parts=contexts if is_elsewhere else (),
            surroundings=self._whole_files[self.at(moment.start - MAX_PADDING) : self.at(moment.end + MAX_PADDING) + 1],
        )

    @cached_property
    def _whole_files(self) -> tuple[Part, ...]:
        return tuple(_part(file, Span(0, file.duration)) for file in self.files)


def _part(video: IndexedVideo, span: Span) -> Part:
    file, stream = split_address(video.path)
    return Part(file, span, video.duration, stream)


def as_match(video: IndexedVideo, query: str, moment: Moment) -> Match:
    file, stream = split_address(video.path)
    return Match(
        **vars(moment),
        video=file,
        stream=stream,
        video_duration=video.duration,
        offline=video.offline,
        query=query,
        approximate=True,
        recorded_at=video.capture.at(moment.start),
        recorded_from=video.capture.time_source,
        zone_is_guessed=video.capture.zone_is_guessed,
        time_conflict=video.capture.dispute,
        speed=video.capture.speed,
        camera=video.capture.camera,
    )


def recordings_of(videos: Sequence[IndexedVideo]) -> list[Recording]:
    """In the order in which the videos come."""
    series: dict[tuple[object, ...], list[IndexedVideo]] = {}
    for video in with_piece_times(videos):
        series.setdefault((_is_timed(video), *video.capture.series), []).append(video)
    chains = [chain for files in series.values() for chain in _chains(files)]
    places = {id(video.record): at for at, video in enumerate(videos)}
    return [Recording(chain) for chain in sorted(chains, key=lambda chain: places[id(chain[0].record)])]


def _chains(files: Sequence[IndexedVideo]) -> list[list[IndexedVideo]]:
    chains: list[list[IndexedVideo]] = []
    recent: list[list[IndexedVideo]] = []
    most_slack = _MOST_SLACK if _is_timed(files[0]) else _TIMESTAMP_SLACK
    for start, together in groupby(sorted(files, key=_start), _start):
        recent = [chain for chain in recent if _end(chain[-1]) >= start - most_slack]
        ending = [chain for chain in recent if _end(chain[-1]) <= start + most_slack]
        for file in together:
            # Two cameras of one model may share a folder. The name is then all that tells them apart.
            if fitting := [chain for chain in ending if _follows(file, chain[-1])]:
                best = max(fitting, key=lambda one: _likeness(one[-1].path, file.path)) if fitting[1:] else fitting[0]
                best.append(file)
            else:
                chains.append([file])
                recent.append(chains[-1])
    return chains


def _follows(file: IndexedVideo, last: IndexedVideo) -> bool:
    slack = _LEAST_SLACK + _SLACK_SHARE * (_end(last) - _start(last))
    if abs(_start(file) - _end(last)) > slack or _start(file) == _start(last):
        return False
    if _is_timed(file) and file.capture.time_source == "file name":
        return True
    kinds = {re.sub(r"\d+", "0", one.path.stem.replace("GOPR", "GP00")) for one in (file, last)}
    # `front_001` does not go on in `back_002`.
    return len(kinds) == 1 or (_is_timed(file) and not all("0" in kind for kind in kinds))


def _is_timed(video: IndexedVideo) -> bool:
    return bool(video.capture.start and video.capture.has_time_of_day)


def _start(video: IndexedVideo) -> float:
    capture = video.capture
    return capture.start.timestamp() if capture.start and capture.has_time_of_day else capture.first_timestamp


def _end(video: IndexedVideo) -> float:
    return _start(video) + video.duration * video.capture.speed


def _likeness(one: Path, other: Path) -> int:
    return sum(a == b for a, b in zip(str(one), str(other), strict=False))
