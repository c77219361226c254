"""The public functions. docs/reference/python.md is their manual."""

from whenabouts.api.aligning import align, place_steps
from whenabouts.api.indexing import Indexed, index
from whenabouts.api.reporting import report
from whenabouts.api.researching import evaluate, load_dataset, reproduce, train
from whenabouts.api.searching import activity, ask, find
from whenabouts.api.splitting import chapters
from whenabouts.api.teaching import forget, judge, names, teach
from whenabouts.api.transcribing import transcript
from whenabouts.api.watching import watch, watch_videos
from whenabouts.search.answers.asking import DEFAULT_TOP

__all__ = [
    "DEFAULT_TOP",
    "Indexed",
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
    "place_steps",
    "report",
    "reproduce",
    "teach",
    "train",
    "transcript",
    "watch",
    "watch_videos",
]
