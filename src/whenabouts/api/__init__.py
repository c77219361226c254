"""The public functions. docs/reference/python.md is their manual."""

from whenabouts.api.aligning import align, place_steps
from whenabouts.api.indexing import Indexed, index
from whenabouts.api.searching import DEFAULT_TOP, activity, asks_for_count, default_top, find
from whenabouts.api.splitting import chapters
from whenabouts.api.transcribing import transcript
from whenabouts.api.watching import watch, watch_videos

__all__ = [
    "DEFAULT_TOP",
    "Indexed",
    "activity",
    "align",
    "asks_for_count",
    "chapters",
    "default_top",
    "find",
    "index",
    "place_steps",
    "transcript",
    "watch",
    "watch_videos",
]
