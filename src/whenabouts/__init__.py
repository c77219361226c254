"""Find when something happens in a video. The names exported here are the whole public Python API."""

from whenabouts.api import (
    Indexed,
    activity,
    align,
    ask,
    chapters,
    evaluate,
    find,
    forget,
    index,
    judge,
    load_dataset,
    names,
    report,
    reproduce,
    teach,
    train,
    transcript,
    watch,
    watch_videos,
)
from whenabouts.core.errors import InputError, ModelError, StorageError, VideoError, WhenaboutsError
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Grounder, TextEncoder, Video
from whenabouts.core.replies import Reading, Reply
from whenabouts.core.types import Answer, Box, Line, Match, Moment, Part, Request, Span, Task, Track
from whenabouts.export.portraits import still
from whenabouts.export.saving import save, save_clips
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.search.naming import Name
from whenabouts.sources.speech.choice import Speech

__all__ = [
    "Answer",
    "Box",
    "Dataset",
    "Grounder",
    "Indexed",
    "InputError",
    "Line",
    "Match",
    "ModelError",
    "Moment",
    "Name",
    "Part",
    "Progress",
    "Reading",
    "Reply",
    "Request",
    "Span",
    "Speech",
    "StorageError",
    "Task",
    "TextEncoder",
    "Track",
    "Video",
    "VideoError",
    "WhenaboutsError",
    "activity",
    "align",
    "ask",
    "chapters",
    "evaluate",
    "find",
    "forget",
    "index",
    "judge",
    "load_dataset",
    "names",
    "report",
    "reproduce",
    "save",
    "save_clips",
    "still",
    "teach",
    "train",
    "transcript",
    "watch",
    "watch_videos",
]
