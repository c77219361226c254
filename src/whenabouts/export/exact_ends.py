"""Moves the ends of what a search found onto the cuts beside them, so that no frame of another shot flashes by."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Match, Span
from whenabouts.media.probe import probe
from whenabouts.media.shot_changes import nearest_shot_changes


def with_exact_ends(matches: Sequence[Match], only_if_quick: bool = False) -> list[Match]:
    """`only_if_quick` passes over videos that can be read only from their start."""
    ends: dict[Path, set[float]] = {}
    for match in matches:
        if match.approximate:
            inner = (time for time in (match.start, match.end) if 0 < time < match.video_duration)
            ends.setdefault(match.video, set()).update(inner)
    cuts: dict[Path, dict[float, float]] = {}
    for video, times in ends.items():
        with suppress(VideoError):  # the writer names a video that it cannot read
            if times and ((info := probe(video)).can_seek or not only_if_quick):
                cuts[video] = nearest_shot_changes(video, times, float(info.rate))
    return [_moved(match, cuts.get(match.video, {})) if match.approximate else match for match in matches]


def _moved(match: Match, cuts: dict[float, float]) -> Match:
    span = Span(cuts.get(match.start, match.start), cuts.get(match.end, match.end))
    return replace(match, span=span if span.length > 0 else match.span, approximate=False)
