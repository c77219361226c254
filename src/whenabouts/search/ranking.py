"""Ranks the moments of all the videos together."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field

from whenabouts.core.types import Match, Moment
from whenabouts.query.parsing import Query
from whenabouts.search.chunks import Chunk, across_boundaries
from whenabouts.search.filters import Filters
from whenabouts.store.indexed_video import IndexedVideo

Found = dict[int, Sequence[Moment]]  # by the chunk's place, and in the time of its recording


@dataclass(frozen=True)
class Results:
    matches: list[Match]  # best first
    best_guess: Match | None  # only if there is no match
    min_score: float
    notes: Sequence[str] = ()  # what the user must know to read these rightly
    videos: Sequence[IndexedVideo] = ()  # those that passed the filters
    obstacles: Sequence[str] = ()  # why what is there may not have been found
    filters: Filters = field(default_factory=Filters)  # with those that the sentence names
    doubtful: Sequence[Match] = ()  # those on which a verdict would teach the most, once there are verdicts

    @property
    def searched(self) -> int:
        return len(self.videos)


def best_places(found: Found, count: int) -> list[int]:
    return sorted(heapq.nlargest(count, sorted(found), key=lambda at: found[at][0].score if found[at] else 0))


def ranked(found: Found, chunks: Sequence[Chunk], query: Query, top: int, min_score: float) -> Results:
    moments = across_boundaries((chunks[at], found[at]) for at in sorted(found))
    passing = sum(one.score >= min_score for _, one in moments)
    best = [
        recording.match(query.text, one)
        for recording, one in heapq.nlargest(min(top, passing + 1), moments, key=lambda pair: pair[1].score)
    ]
    matches = [match for match in best if match.score >= min_score]
    return Results(matches, best[0] if best and not matches else None, min_score)
