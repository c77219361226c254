"""One query, put to the chosen sources in one chunk after another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from math import inf
from typing import Protocol

import numpy as np

from whenabouts.combining.chains import Finder
from whenabouts.combining.leaving_out import without
from whenabouts.combining.sentences import Witness, event_moments, is_across_sources, related_moments
from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Box, Moment
from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import Query, parse_query
from whenabouts.search.chunks import Chunk, chunk_bounds
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.refining.trained import TrainedGrounder
from whenabouts.search.refining.validation import ask, checked_moment
from whenabouts.search.source_choice import Chosen
from whenabouts.search.verdicts import verdicts_on, with_verdicts
from whenabouts.sources.bounds import Bounds
from whenabouts.sources.source import Source
from whenabouts.store.indexed_video import IndexedVideo


class Picture(Protocol):
    """What finds a query in what is seen: the default grounder, or likeness to an example."""

    def among(self, videos: Sequence[IndexedVideo]) -> "Picture": ...

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]: ...

    def prepare(self, videos: Sequence[IndexedVideo]) -> None: ...

    def bounds(self, query: Query, videos: Sequence[IndexedVideo], wanted: float = inf) -> Bounds: ...


def moments_of(source: Source, video: Video, query: Query, region: Box | None = None) -> list[Moment]:
    """With its name on each."""
    return [replace(one, sources=(source.name,)) for one in source.moments(video, _for(source, query), region)]


def _for(source: Source, query: Query) -> Query:
    return query.with_names if source.has_words else query


@dataclass(frozen=True)
class ChunkSearch:
    query: Query
    narrowing: Narrowing
    chosen: Chosen
    picture: Picture
    reader: Picture  # finds what is to be left out, since `picture` may read no sentences

    def bounds(self, chunks: Sequence[Chunk], wanted: float) -> list[Bounds]:
        """Of each source, if so many moments are wanted."""
        query, others = self.query, self.chosen.others
        videos = [file for chunk in chunks for file in chunk.files]
        may_be_across = query.temporal and any(any(one.having(videos)) for one in others)

        def widened(whole: Bounds, source: Picture | Source) -> Bounds:
            """A pair scores no more than its base does."""
            if not may_be_across:
                return whole
            both = whole, source.bounds(query.main, videos)
            estimates = np.maximum(*(one.estimates for one in both))
            return Bounds(estimates, lambda at: max(one.upper_bound(at) if one.estimates[at] else 0 for one in both))

        bounds = [
            chunk_bounds(widened(one.bounds(_for(one, query), videos), one), chunks, is_picture=False) for one in others
        ]
        if not self.chosen.sees:
            return bounds
        change = query.main.change if self.narrowing.region else None  # what never leaves the view may leave a region
        sought = replace(parse_query(change.state), feedback=query.feedback) if change else query
        seen = widened(self.picture.bounds(sought, videos, wanted), self.picture)
        return [chunk_bounds(seen, chunks, is_picture=True), *bounds]

    def moments(self, chunk: Chunk, refiner: Grounder | None = None) -> Sequence[Moment]:
        """In the time of its recording. A refiner's take the place of the picture's."""
        query, narrowing, witnesses = self.query, self.narrowing, self._witnesses(chunk)

        def in_picture(video: Video) -> Sequence[Moment]:
            if isinstance(refiner, TrainedGrounder):
                return refiner.improved(video, query, self._in_picture(self.picture, query, video))
            if refiner:
                return ask(refiner, video, replace(query.request, region=narrowing.region))[0].moments
            return self._in_picture(self.picture, query, video)

        if not refiner and is_across_sources(query, witnesses):
            moments = related_moments(query, self._seen(chunk), witnesses)
        else:
            seen = (lambda _: chunk.in_picture(in_picture)) if self.chosen.sees else None
            moments = event_moments(query, seen, witnesses)
        if (query.is_question or query.exclusion) and not query.temporal:  # objects are held to a length one by one
            least, most = read_objects(query.event).seconds
            moments = [one for one in moments if one.paths or least <= one.span.length <= most]
        if narrowing.without:
            events = map(query.opposed, narrowing.without) if self.picture is self.reader else narrowing.without
            unwanted = map(self._finder(self.reader, chunk), events)
            moments = without(moments, [moment for own in unwanted for moment in own])
        if query.feedback:
            moments = with_verdicts(moments, verdicts_on(chunk, query.feedback))
        if not (chunk.is_joined or narrowing.filters.period):
            return moments
        return [one for one in moments if narrowing.filters.keeps(chunk.recording, chunk.wanted, one.span)]

    def event(self, chunk: Chunk, event: Query) -> Sequence[Moment]:
        """Of a part of the query."""
        return event_moments(event, self._seen(chunk), self._witnesses(chunk))

    def _seen(self, chunk: Chunk) -> Finder | None:
        return self._finder(self.picture, chunk) if self.chosen.sees else None

    def _finder(self, picture: Picture, chunk: Chunk) -> Callable[[Query], Sequence[Moment]]:
        return lambda event: chunk.in_picture(partial(self._in_picture, picture, event))

    def _in_picture(self, picture: Picture, event: Query, video: Video) -> list[Moment]:
        return [checked_moment(one, "the picture") for one in picture.moments(video, event, self.narrowing.region)]

    def _witnesses(self, chunk: Chunk) -> list[Witness]:
        def witness(source: Source) -> Witness:
            @cache
            def moments(event: Query) -> Sequence[Moment]:
                return chunk.in_files(lambda video: moments_of(source, video, event, self.narrowing.region))

            def answers_alone(event: Query) -> bool:
                if source.has_words and event.quoted:
                    return self.chosen.is_literal
                return not self.narrowing.region and any(source.answers_alone(file, event) for file in chunk.files)

            return Witness(moments, answers_alone)

        return list(map(witness, self.chosen.others))
