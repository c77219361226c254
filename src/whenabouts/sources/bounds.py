"""What a source can tell of its best score in each video, without searching it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from whenabouts.core.types import Floats
from whenabouts.store.indexed_video import IndexedVideo

LARGE_HOURS = 8.0
_FEWEST_VIDEOS = 8


class Bounds(NamedTuple):
    """Two ways to know that a video has no better moment, both quicker than grounding it."""

    estimates: Floats  # a score for each video, which its moments seldom pass; 1 where nothing is known
    upper_bound: Callable[[int], float]  # for the video at this place; no moment passes it


def is_large(videos: Sequence[IndexedVideo]) -> bool:
    return len(videos) > _FEWEST_VIDEOS and sum(video.duration for video in videos) > LARGE_HOURS * 3600
