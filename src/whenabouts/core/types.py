"""The values passed between layers. Time is in seconds from the video's start, as a player shows it."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Request:
    queries: tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    """The moments for one query, best first. There is a best guess however low its score."""

    moments: tuple[Moment, ...]


@dataclass(frozen=True)
class Target:
    """The truth for one query. With no spans, the event is absent."""

    id: str
    spans: tuple[Span, ...]
    context: Span | None = None
    enriched: str | None = None
    labelled_by: str | None = None


@dataclass(frozen=True)
class Sample:
    """A request about one video, with a target for each of its queries."""

    video_id: str
    request: Request
    targets: tuple[Target, ...]


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
