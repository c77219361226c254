"""Ranks the moments of all the videos together."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

from whenabouts.core.types import Match, Moment
from whenabouts.query.parsing import Query
from whenabouts.search.chunks import Chunk, across_boundaries

Found = dict[int, Sequence[Moment]]  # by the chunk's place, and in the time of its recording


@dataclass(frozen=True)
class Results:
    matches: list[Match]  # best first
    best_guess: Match | None  # only if there is no match
    min_score: float
    notes: Sequence[str] = ()  # what the user must know to read these rightly
    count: int | None = None  # of all matches, however few are given, if the query asks how many
    searched: int = 0  # how many videos passed the filters


def best_places(found: Found, count: int) -> list[int]:
    return sorted(heapq.nlargest(count, sorted(found), key=lambda at: found[at][0].score if found[at] else 0))


def ranked(found: Found, chunks: Sequence[Chunk], query: Query, top: int, min_score: float) -> Results:
    moments = across_boundaries((chunks[at], found[at]) for at in sorted(found))
    best = [
        recording.match(query.text, one)
        for recording, one in heapq.nlargest(top, moments, key=lambda pair: pair[1].score)
    ]
    matches = [match for match in best if match.score >= min_score]
    count = sum(one.score >= min_score for _, one in moments) if query.is_count else None
    return Results(matches, best[0] if best and not matches else None, min_score, count=count)
