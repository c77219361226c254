"""What every reader gives: a row for each query, which become samples as the task groups them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from whenabouts.core.types import Line, Request, Sample, Span, Target, Task


class Content(NamedTuple):
    """What a video file is known by, wherever it is."""

    fingerprint: str
    size: int


@dataclass(frozen=True, slots=True)
class Row:
    video: str
    query: str
    target: Target
    duration: float | None = None
    task: Task = Task.QUERY
    group: str = ""  # tells one video's paragraphs or articles apart
    split: str | None = None
    candidates: tuple[Span, ...] = ()
    options: tuple[str, ...] = ()
    transcript: tuple[Line, ...] = ()
    given: Span | None = None  # the context, where the grounder is told it
    quirks: tuple[str, ...] = ()  # those that only its reader can see
    content: Content | None = None  # of the video when it was labelled

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.target.spans


@dataclass(frozen=True)
class Dataset:
    """Labels as they were read: a row for each query."""

    path: Path
    format: str
    rows: tuple[Row, ...] = field(repr=False)  # in the file's order
    split: str | None = None
    is_published: bool = False
    files: tuple[Path, ...] = field(default=(), repr=False)  # all that were read, companions too

    @cached_property
    def videos(self) -> list[str]:
        """The names of its videos."""
        return list(dict.fromkeys(row.video for row in self.rows))

    @cached_property
    def samples(self) -> list[Sample]:
        """What a grounder is asked, with the right answers."""
        return [to_sample(group) for group in self.groups()]

    def of_videos(self, videos: Iterable[str]) -> "Dataset":
        """The part that is about those videos."""
        wanted = set(videos)
        return replace(self, rows=tuple(row for row in self.rows if row.video in wanted))

    def groups(self) -> list[list[Row]]:
        """The rows that are asked together, in the order that they are asked."""
        groups: dict[object, list[Row]] = {}
        for number, row in enumerate(self.rows):
            together = row.task in (Task.PARAGRAPH, Task.ARTICLE)
            groups.setdefault((row.video, row.task, row.group) if together else number, []).append(row)
        # A paragraph is in time order by definition, which some published files do not keep.
        return [
            sorted(group, key=first_start) if self.is_published and group[0].task is Task.PARAGRAPH else group
            for group in groups.values()
        ]


def spans_of(ends: Iterable[tuple[float, float]]) -> tuple[Span, ...]:
    return tuple(Span(*pair) for pair in ends)


def first_start(row: Row) -> float:
    return min((span.start for span in row.target.spans), default=0.0)


def to_sample(rows: list[Row]) -> Sample:
    first = rows[0]
    queries = tuple(row.query for row in rows)
    request = Request(queries, first.task, first.candidates, first.options, first.transcript, first.given)
    return Sample(first.video, request, tuple(row.target for row in rows), first.duration)
