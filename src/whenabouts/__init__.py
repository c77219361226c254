"""Find when something happens in a video. The names exported here are the whole public Python API."""

from whenabouts.api import Indexed, find, index
from whenabouts.core.errors import InputError, ModelError, StorageError, VideoError, WhenaboutsError
from whenabouts.core.types import Match, Moment, Span
from whenabouts.library.library import Progress

__all__ = [
    "Indexed",
    "InputError",
    "Match",
    "ModelError",
    "Moment",
    "Progress",
    "Span",
    "StorageError",
    "VideoError",
    "WhenaboutsError",
    "find",
    "index",
]
