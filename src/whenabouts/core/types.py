"""The values passed between layers. Time is in seconds from the video's start, as a player shows it."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.addresses import address_of
from whenabouts.core.camerawork import Camerawork
from whenabouts.core.objects import Objects

Floats = NDArray[np.floating]
Pixels = NDArray[np.uint8]  # (height, width, 3) RGB, upright

SEEN = "seen"  # the picture's name among the sources


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of a video. Equal ends mark an instant."""

    start: float
    end: float

    @property
    def length(self) -> float:
        """The seconds from its start to its end."""
        return self.end - self.start

    @property
    def middle(self) -> float:
        """The time halfway between its ends."""
        return (self.start + self.end) / 2

    def overlap(self, other: "Span") -> float:
        """The seconds that the two spans share."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def hull(self, other: "Span") -> "Span":
        """The shortest span that covers both."""
        return Span(min(self.start, other.start), max(self.end, other.end))

    def shifted(self, seconds: float) -> "Span":
        """The span that many seconds later, to the millisecond."""
        return Span(round(self.start + seconds, 3), round(self.end + seconds, 3)) if seconds else self

    def iou(self, other: "Span") -> float:
        """The seconds that the two share, over those that either covers: from 0 to 1, and 0 for an instant."""
        overlap = self.overlap(other)
        return overlap / self.hull(other).length if overlap else 0.0


class Box(NamedTuple):
    """A part of the upright picture, in fractions of its width and height from the top left corner."""

    x: float
    y: float
    w: float
    h: float

    @property
    def centre(self) -> tuple[float, float]:
        """The (x, y) of its middle."""
        return self.x + self.w / 2, self.y + self.h / 2

    def meets(self, boxes: Floats) -> NDArray[np.bool_]:
        """For each of (n, 4) boxes, whether the two share half of the narrower, and half of the lower."""
        boxes, own = boxes.astype(np.float32), np.array(self)
        sides = np.minimum(boxes[:, :2] + boxes[:, 2:], own[:2] + own[2:]) - np.maximum(boxes[:, :2], own[:2])
        return np.asarray((sides >= np.minimum(boxes[:, 2:], own[2:]) / 2).all(axis=1))

    @classmethod
    def around(cls, boxes: Floats) -> "Box":
        """The smallest box in the picture that holds all of (n, 4) boxes."""
        corner, far = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0).clip(max=1)
        x, y, right, bottom = (round(float(one), 3) for one in (*corner, *far))
        return cls(x, y, round(right - x, 3), round(bottom - y, 3))


class Waypoint(NamedTuple):
    """Where an object is at one time."""

    time: float
    box: Box


@dataclass(frozen=True)
class Moment:
    """Where an event is. `score` is the probability that it is there."""

    span: Span
    score: float
    context: Span | None = None  # the other event of "X before Y"
    enriched: str | None = None  # the query as a grounder rewrote it
    words: str | None = None  # what is said there, if that matched
    box: Box | None = None  # where in the picture, for a fixed camera or for text
    written: str | None = None  # the text on screen there, if that matched
    sources: tuple[str, ...] = (SEEN,)  # the names of those that matched
    details: tuple[tuple[str, str], ...] = ()  # what any other source found there, by its name: ("heard", "Bark")
    paths: tuple[tuple[Waypoint, ...], ...] = field(default=(), repr=False)  # of each object that it is about

    @property
    def texts(self) -> dict[str, str]:
        """All that the sources found there in words, by their names."""
        return {name: text for name, text in (("said", self.words), ("written", self.written), *self.details) if text}

    @property
    def start(self) -> float:
        """The second at which it begins."""
        return self.span.start

    @property
    def end(self) -> float:
        """The second at which it ends."""
        return self.span.end

    def shifted(self, seconds: float) -> Self:
        """A copy whose times are that many seconds later."""
        if not seconds:
            return self
        paths = tuple(tuple(Waypoint(round(time + seconds, 3), box) for time, box in one) for one in self.paths)
        context = self.context and self.context.shifted(seconds)
        return replace(self, span=self.span.shifted(seconds), context=context, paths=paths)


@dataclass(frozen=True)
class Part:
    """What one file has of a span that lies in a recording of several."""

    video: Path
    span: Span
    video_duration: float
    stream: int = 1

    @property
    def address(self) -> Path:
        """The video's path, which also names the picture stream if that is not the first."""
        return address_of(self.video, self.stream)


@dataclass(frozen=True, kw_only=True)
class Match(Moment):
    """A moment, with the video that it begins in and the query that it answers. Its times count from that video."""

    video: Path
    query: str
    video_duration: float
    stream: int = 1  # which of the file's picture streams, if it holds several cameras
    offline: bool = False  # the file cannot be reached now, so only its index was searched
    # A search places a cut only to a few frames, so an export looks for the very frame.
    approximate: bool = field(default=False, compare=False, repr=False)
    recorded_at: datetime | date | None = None  # at its start; a date if only the day is known
    recorded_from: str | None = None  # "metadata", "file name" or "sidecar"
    zone_is_guessed: bool = False  # nothing states the zone of `recorded_at`
    time_conflict: str | None = None  # what another source says of the video's start, if that is another time
    speed: float = 1.0  # seconds on the clock to one of video: more for a time-lapse, and less for slow motion
    camera: str | None = None
    copies: tuple[Path, ...] = ()  # the other files that hold the same recording as `video`
    parts: tuple[Part, ...] = ()  # only if it goes on in the camera's next file
    context_parts: tuple[Part, ...] = ()  # only if any of the context is in another file
    # The whole files of its recording that padding may reach, in order and with its own. Empty for a lone file.
    surroundings: tuple[Part, ...] = field(default=(), compare=False, repr=False)

    @property
    def address(self) -> Path:
        """The video's path, which also names the picture stream if that is not the first."""
        return address_of(self.video, self.stream)

    @property
    def clock_length(self) -> float:
        """The seconds that it lasts on the clock, which in a time-lapse are more than in the video."""
        return self.span.length * self.speed


@dataclass(frozen=True)
class ResumePoint:
    """Where indexing goes on, if the track is unfinished or the recording grows."""

    start: float
    frame_times: tuple[int, ...]  # in milliseconds, of the frames behind the track's vectors from `start` on
    size: int  # of the file as it was read
    hash: str  # of those bytes
    damaged_at: float | None = None


@dataclass(frozen=True)
class Track:
    """A video as an encoder saw it. `vectors[i]` stands for `times[i]` up to the next time, or the end."""

    times: Floats  # (n,) rising
    vectors: Floats  # (n, width) of unit length
    duration: float
    encoder: str
    warnings: tuple[str, ...] = ()  # what was wrong with the file
    objects: Objects | None = None  # if it is from a fixed camera
    is_quick: bool = False  # its frames are far apart, until it is completed
    resume: ResumePoint | None = None
    camerawork: Camerawork | None = None  # (n,)

    @property
    def edges(self) -> Floats:
        """The n + 1 times between which the n vectors lie: `times`, and then the duration."""
        return np.append(self.times.astype(np.float64), self.duration)


class Task(StrEnum):
    """The way in which a request's queries are asked."""

    QUERY = "query"  # each sentence stands alone
    PARAGRAPH = "paragraph"  # the sentences all happen, in their order
    QUESTION = "question"  # where the answer to a question is seen
    ARTICLE = "article"  # steps that may be absent or out of order


@dataclass(frozen=True)
class Line:
    """Words that are spoken, or shown."""

    span: Span
    text: str


@dataclass(frozen=True)
class Request:
    """The queries that a grounder is asked about one video, with what else it may use."""

    queries: tuple[str, ...]
    task: Task = Task.QUERY
    candidates: tuple[Span, ...] = ()  # the only spans that may be answered, if the data set has such a list
    options: tuple[str, ...] = ()  # a question's possible answers
    transcript: tuple[Line, ...] = ()
    context: Span | None = None  # where the other event of "X before Y" is, if that is known
    region: Box | None = None  # the only part of the picture to look in
    literal: bool = False  # no word is to be read as a question, a relation, a change or an exclusion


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
