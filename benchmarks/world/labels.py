"""The sentences about a video, as rows of our labels format."""

import random
from collections.abc import Iterator

from world.passages import LINES
from world.scenes import Event, any_events

CORRUPTED = 1 / 3  # of the pseudo-labels in `corrupted` describe another event of the video
_DETAILED = 0.25  # of queries need no enrichment
_ABSENT = 2  # single queries of a video, and steps of its article


def rows(video: str, events: tuple[Event, ...], rng: random.Random) -> Iterator[dict]:
    """Every event as a single query, the first few as a paragraph, and a shuffled article with absent steps."""

    def row(event: Event, task: str, spans: list[list[int]]) -> dict:
        query = event.detailed if event.is_look_alike or rng.random() < _DETAILED else event.vague
        label = {"video": video, "query": query, "spans": spans, "task": task}
        if not spans or query == event.detailed:
            return label
        others = [other for other in events if other.detailed != event.detailed]
        described = rng.choice(others) if rng.random() < CORRUPTED else event
        return label | {"enriched": event.detailed, "corrupted": described.detailed}

    def occurrences(event: Event) -> list[list[int]]:
        return [[one.start, one.end] for one in events if one.detailed == event.detailed]

    distinct = list({event.detailed: event for event in events}.values())
    yield from (row(event, "query", occurrences(event)) for event in distinct + any_events(rng, _ABSENT, events))
    yield from (row(event, "paragraph", [[event.start, event.end]]) for event in events[:LINES])
    steps = rng.sample(distinct, LINES - _ABSENT) + any_events(rng, _ABSENT, events)
    yield from (row(event, "article", occurrences(event)) for event in rng.sample(steps, len(steps)))
