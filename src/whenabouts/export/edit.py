"""Matches as an edit: each source with its clock and reel, and each cut in whole frames. OTIO is written from that."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Match, Span
from whenabouts.export.text import one_line
from whenabouts.export.timecode import Clock, own_clock, source_clock
from whenabouts.media.probe import VideoInfo, probe

_REEL_LETTERS = 8  # CMX 3600's limit
_RESERVED_REELS = {"AX", "BL", "BLK", "BLACK", "BARS"}
_RECORD_START = "01:00:00:00"


@dataclass(frozen=True)
class Source:
    path: Path
    info: VideoInfo
    clock: Clock
    origin: int  # the first frame's number on that clock
    duration: float
    reel: str

    @property
    def frames(self) -> int:
        return max(round((self.duration - self.info.first_frame) * self.clock.rate), 1)

    @property
    def name(self) -> str:
        return one_line(self.path.name)


@dataclass(frozen=True)
class Cut:
    match: Match
    source: Source
    span: Span  # with its handles
    first: int  # on the source's clock
    count: int

    @classmethod
    def of(cls, match: Match, source: Source, span: Span) -> "Cut":
        first, stop = (round((time - source.info.first_frame) * source.clock.rate) for time in (span.start, span.end))
        first = min(max(first, 0), source.frames - 1)
        return cls(match, source, span, source.origin + first, max(min(stop, source.frames) - first, 1))

    def count_at(self, clock: Clock, whole_frames_only: bool = False) -> int:
        exact = self.count * clock.rate / self.source.clock.rate
        return max(int(exact) if whole_frames_only else round(exact), 1)

    def at_own_rate(self) -> "Cut":
        source = self.source
        clock, origin = own_clock(source.info.rate, source.info.timecode, source.clock, source.origin)
        return Cut.of(self.match, replace(source, clock=clock, origin=origin), self.span)


@dataclass(frozen=True)
class Edit:
    title: str
    cuts: list[Cut]
    clock: Clock  # the one that most cuts have

    @classmethod
    def of(cls, title: str, matches: Sequence[Match]) -> "Edit":
        sources = {source.path: source for source in _sources(matches)}
        cuts = [Cut.of(match, sources[match.video.absolute()], match.span) for match in matches]
        return cls(one_line(title), cuts, Counter(cut.source.clock for cut in cuts).most_common(1)[0][0])

    @property
    def start(self) -> int:
        """The number of the sequence's first frame."""
        return self.clock.frame(_RECORD_START, self.clock.base)

    @property
    def lead(self) -> Source:
        """The source that the sequence takes its picture size from."""
        return next(cut.source for cut in self.cuts if cut.source.clock == self.clock)

    def timeline(self, make_clip: Callable[[Cut, int | None], Any], sound_tracks: int, rate: float) -> Any:
        """`make_clip` takes a cut and the number of its sound track, or None for its picture."""
        timeline = otio.schema.Timeline(self.title, global_start_time=RationalTime(self.start, rate))
        pictures = [make_clip(cut, None) for cut in self.cuts]
        timeline.tracks.append(otio.schema.Track("V1", pictures, kind=otio.schema.TrackKind.Video))
        for number in range(min(sound_tracks, max(cut.source.info.channels for cut in self.cuts))):
            items = [
                make_clip(cut, number)
                if number < cut.source.info.channels
                else otio.schema.Gap(duration=seen.duration())
                for cut, seen in zip(self.cuts, pictures, strict=True)
            ]
            timeline.tracks.append(otio.schema.Track(f"A{number + 1}", items, kind=otio.schema.TrackKind.Audio))
        return timeline


def as_otio(edit: Edit) -> str:
    def make_clip(cut: Cut, sound_track: int | None) -> Any:
        cut = cut.at_own_rate()
        used = frames(cut.first, cut.count, float(cut.source.clock.rate))
        notes = {"query": one_line(cut.match.query), "score": cut.match.score, "reel": cut.source.reel}
        clip = otio.schema.Clip(cut.source.name, reference(cut.source, file_url(cut.source.path)), used)
        clip.metadata["whenabouts"] = notes
        return clip

    return str(otio.core.serialize_json_to_string(edit.timeline(make_clip, 1, float(edit.clock.rate))))


def frames(first: float, count: float, rate: float) -> Any:
    return TimeRange(RationalTime(first, rate), RationalTime(count, rate))


def reference(source: Source, url: str) -> Any:
    return otio.schema.ExternalReference(url, frames(source.origin, source.frames, float(source.clock.rate)))


def file_url(path: PurePath, host: str = "") -> str:
    """A Windows share names its own host."""
    text = quote(path.as_posix(), safe="/:", errors="surrogateescape")
    return f"file:{text}" if path.drive.startswith("\\\\") else f"file://{host}/{text.lstrip('/')}"


def _sources(matches: Sequence[Match]) -> Iterable[Source]:
    taken = set(_RESERVED_REELS)
    for path, duration in {match.video.absolute(): match.video_duration for match in matches}.items():
        if not path.is_file():
            raise VideoError(f"{path}: offline, and an edit list needs its frame rate and timecode")
        info = probe(path)
        clock, origin = source_clock(info.rate, info.timecode)
        reel = _reel(info.reel or path.stem, taken, is_stated=bool(info.reel))
        taken.add(reel)
        yield Source(path, info, clock, origin, duration, reel)


def _reel(name: str, taken: set[str], is_stated: bool) -> str:
    """Files of one camera card share the reel that they state. Any other must be told apart."""
    plain = re.sub(r"[^A-Z0-9_]", "", name.upper())[:_REEL_LETTERS] or "REEL"
    numbered = (plain[: _REEL_LETTERS - len(str(number)) - 1] + f"_{number}" for number in range(2, len(taken) + 3))
    is_shared = is_stated and plain == name.upper() and plain not in _RESERVED_REELS
    return plain if is_shared or plain not in taken else next(one for one in numbered if one not in taken)
