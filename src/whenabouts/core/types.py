"""The values passed between layers. Time is in seconds from the video's start, as a player shows it."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Pixels = NDArray[np.uint8]  # (height, width, 3) RGB, upright


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of a video. Equal ends mark an instant."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: "Span") -> float:
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def hull(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))

    def iou(self, other: "Span") -> float:
        overlap = self.overlap(other)
        return overlap / self.hull(other).length if overlap else 0.0


@dataclass(frozen=True)
class Moment:
    """Where an event is. `score` is the probability that it is there."""

    span: Span
    score: float
    context: Span | None = None  # the other event of "X before Y"
    enriched: str | None = None  # the query as a grounder rewrote it
    words: str | None = None  # what is said there, if that matched

    @property
    def start(self) -> float:
        return self.span.start

    @property
    def end(self) -> float:
        return self.span.end


@dataclass(frozen=True, kw_only=True)
class Match(Moment):
    """A moment, with the video that it is in and the query that it answers."""

    video: Path
    query: str
    video_duration: float
    offline: bool = False  # the file cannot be reached now, so only its index was searched
    # A search places a cut only to a few frames, so an export looks for the very frame.
    approximate: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True)
class Track:
    """A video as an encoder saw it. `vectors[i]` stands for `times[i]` up to the next time, or the end."""

    times: Floats  # (n,) rising
    vectors: Floats  # (n, width) of unit length
    duration: float
    encoder: str
    warnings: tuple[str, ...] = ()  # what was wrong with the file

    @property
    def edges(self) -> Floats:
        return np.append(self.times.astype(np.float64), self.duration)


class Task(StrEnum):
    QUERY = "query"  # each sentence stands alone
    PARAGRAPH = "paragraph"  # the sentences all happen, in their order
    QUESTION = "question"  # where the answer to a question is seen
    ARTICLE = "article"  # steps that may be absent or out of order


@dataclass(frozen=True)
class Line:
    """Words that are spoken."""

    span: Span
    text: str


@dataclass(frozen=True)
class Request:
    queries: tuple[str, ...]
    task: Task = Task.QUERY
    candidates: tuple[Span, ...] = ()  # the only spans that may be answered, if the data set has such a list
    options: tuple[str, ...] = ()  # a question's possible answers
    transcript: tuple[Line, ...] = ()
    context: Span | None = None  # where the other event of "X before Y" is, if that is known


@dataclass(frozen=True)
class Answer:
    """The moments for one query, best first. There is a best guess however low its score."""

    moments: tuple[Moment, ...]
    choice: str | None = None  # the option chosen for a question
    unparsed: str | None = None  # a language model's reply that gave no span, so that there are no moments


@dataclass(frozen=True, eq=False)
class Clip:
    """Frames to show a vision language model. It keeps its work on a clip, so pass the same object again."""

    frames: tuple[Pixels, ...] = ()
    times: tuple[float, ...] = ()  # told to the model, if there are any


@dataclass(frozen=True)
class Target:
    """The truth for one query: a span for each occurrence. With none, the event is absent."""

    spans: tuple[Span, ...]
    id: str = ""
    votes: tuple[Span, ...] = ()  # each annotator's span, where several labelled the query
    context: Span | None = None
    context_query: str | None = None  # the words that describe the context
    enriched: str | None = None
    labelled_by: str | None = None
    choice: str | None = None  # a question's right option
    category: str = ""  # what a data set's metrics are pooled by: a temporal word, an activity
    withheld: bool = False  # the authors give no times, so this is neither present nor absent


@dataclass(frozen=True)
class Sample:
    """A request about one video, with a target for each of its queries."""

    video_id: str
    request: Request
    targets: tuple[Target, ...]
    duration: float | None = None  # as the labels state it


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
