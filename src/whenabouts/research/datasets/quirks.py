"""Counts what is odd in a data set. Readers keep such rows as they are, so that scores match the official ones."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from whenabouts.core.types import Task
from whenabouts.research.datasets.dataset import Dataset, Row, first_start


def count_quirks(dataset: Dataset) -> dict[str, int]:
    counts = Counter(quirk for row in dataset.rows for quirk in _of_row(row))
    counts["queries that repeat another of their video"] = len(dataset.rows) - len(
        {(row.video, row.query) for row in dataset.rows}
    )
    paragraphs: dict[tuple[str, str], list[float]] = {}
    for row in dataset.rows:
        if row.task is Task.PARAGRAPH and row.target.spans:
            paragraphs.setdefault((row.video, row.group), []).append(first_start(row))
    counts["paragraphs listed out of time order"] = sum(
        any(earlier > later for earlier, later in pairwise(starts)) for starts in paragraphs.values()
    )
    return dict((+counts).most_common())


def _of_row(row: Row) -> Iterator[str]:
    yield from row.quirks
    if not row.query.strip():
        yield "empty queries"
    elif row.query != row.query.strip():
        yield "queries with outer whitespace"
    if row.target.votes and max(Counter(row.target.votes).values()) < 3 <= len(row.target.votes):
        yield "queries on which no three annotators agree"
    for span in row.target.spans:
        if span.start > span.end:
            yield "spans that start after their end"
        if span.start == span.end:
            yield "spans of zero length"
        if span.start < 0:
            yield "spans that start below zero"
        if row.duration is not None and span.end > row.duration:
            yield "spans that end past the video"
        if row.duration is not None and span.start >= row.duration:
            yield "spans that start at or past the video's end"
