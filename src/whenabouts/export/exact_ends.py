"""Moves the ends of what a search found onto the cuts beside them, so that no frame of another shot flashes by."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Match, Span
from whenabouts.media.probe import probe
from whenabouts.media.shot_changes import nearest_shot_changes


@dataclass(frozen=True, kw_only=True)
class ChosenMatch(Match):
    """A match whose ends a user may have set. Such an end stays where it is."""

    is_start_set: bool
    is_end_set: bool


def with_exact_ends(matches: Sequence[Match], only_if_quick: bool = False) -> list[Match]:
    """`only_if_quick` passes over videos that can be read only from their start."""
    ends: dict[Path, set[float]] = {}
    for match in matches:
        ends.setdefault(match.address, set()).update(_rough_ends(match))
    cuts: dict[Path, dict[float, float]] = {}
    for video, times in ends.items():
        with suppress(VideoError):  # the writer names a video that it cannot read
            if times and ((info := probe(video)).can_seek or not only_if_quick):
                cuts[video] = nearest_shot_changes(video, times, float(info.rate))
    return [_moved(match, cuts.get(match.address, {})) for match in matches]


def _rough_ends(match: Match) -> set[float]:
    are_set = (match.is_start_set, match.is_end_set) if isinstance(match, ChosenMatch) else (False, False)
    found = (time for time, is_set in zip((match.start, match.end), are_set, strict=True) if not is_set)
    return {time for time in found if match.approximate and 0 < time < match.video_duration}


def _moved(match: Match, cuts: dict[float, float]) -> Match:
    span = Span(*(cuts.get(time, time) if time in _rough_ends(match) else time for time in (match.start, match.end)))
    return replace(match, span=span if span.length > 0 else match.span, approximate=False)
