"""The one path from a sentence to its moments. The commands, the Python API, the server and `eval` all take it."""

import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from math import inf

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.sentences import Witness, event_moments, is_across_sources, related_moments
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.examples import Examples
from whenabouts.core.protocols import Grounder, HasShortlist, Shortlist, Video
from whenabouts.core.types import Answer, Moment, Request, Span
from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import Query, parse_query, queries_of
from whenabouts.search.best_first import ground_best, ground_in_order
from whenabouts.search.chunk_search import ChunkSearch, Picture, moments_of
from whenabouts.search.chunks import LONG, LONG_FOR_CAMERAS, ONE_FILE, SHORT, chunks_of
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.notes import fixed_cameras, quick_passes, unfound_context, unmeasured_camerawork
from whenabouts.search.ranking import Found, Results, best_places, ranked
from whenabouts.search.refining.trained import TrainedGrounder, is_description
from whenabouts.search.refining.validation import ask
from whenabouts.search.scope import scope_of
from whenabouts.search.source_choice import choose_sources
from whenabouts.search.verdicts import most_telling, verdicts_on
from whenabouts.sources.bounds import is_large
from whenabouts.sources.seen.evidence import PictureEvidence
from whenabouts.sources.seen.likeness import ImageEvidence
from whenabouts.sources.source import Source
from whenabouts.store.indexed_video import IndexedVideo

log = logging.getLogger(__name__)

ALL = sys.maxsize  # as `top`
MOST_EVENTS = 8

_LARGE_LIBRARY_SHORTLIST = 40  # videos, for a model that states no shortlist


class Pipeline:
    def __init__(
        self,
        default: PictureEvidence,
        sources: Sequence[Source] = (),
        refiners: Sequence[Grounder] = (),
        picture: Picture | None = None,
    ) -> None:
        """Each of the `refiners` looks at the best videos so far, and its moments replace those of the picture.

        `picture` is searched in place of `default`, which then only finds what is to be left out.
        """
        self.default, self.sources, self._refiners, self._picture = default, sources, refiners, picture or default

    def like(self, examples: Examples) -> "Pipeline":
        """One that answers any sentence with what resembles the examples."""
        return Pipeline(self.default, picture=ImageEvidence.of(examples, self.default))

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self._picture.prepare(videos)
        for source in self.sources:
            source.prepare(videos)

    def check(self, sentence: str, narrowing: Narrowing) -> None:
        """Refuses a sentence that is too long, before any video is opened. Each event of a chain is read by itself."""
        query = parse_query(sentence, narrowing.literal)
        if query.is_strict and len(query.leaves) > MOST_EVENTS:
            raise InputError(f"a sentence may relate at most {MOST_EVENTS} events, not {len(query.leaves)}")
        events = [one.event for one in query.leaves] if query.is_strict else [sentence]
        for text in (*events, *(one.text for one in narrowing.without)):
            self.default.grounder.encoder.check_length(text)

    def search(
        self,
        query: Query,
        videos: Sequence[IndexedVideo],
        top: int,
        min_score: float | None,
        on_error: Callable[[VideoError], None],
        narrowing: Narrowing | None = None,
    ) -> Results:
        """Equal scores keep the order of the videos."""
        narrowing, min_score = narrowing or Narrowing(), DEFAULT_MIN_SCORE if min_score is None else min_score
        is_plain = is_description(query) and not narrowing.region
        refiners: Sequence[Grounder] = [
            one for one in self._refiners if is_plain or not isinstance(one, TrainedGrounder)
        ]
        is_default = self._picture is self.default and not refiners
        narrowing.check(is_default)
        scope = scope_of(videos, narrowing.filters, self._count_sources)
        videos, notes = scope.videos, list(scope.notes)
        if not videos:
            return Results([], None, min_score, notes, filters=narrowing.filters)
        query, pick = replace(query, pick=None), query.pick  # it is of all the videos together
        chosen = choose_sources(query, videos, self.sources, narrowing.sources)
        notes += chosen.notes
        if chosen.sees:
            notes += quick_passes(videos)
            videos, left_out = fixed_cameras(videos) if narrowing.region else (videos, [])
            notes += left_out
        is_default, refiners = (is_default, refiners) if chosen.sees else (False, ())
        joins_files = is_default or (query.temporal and not chosen.sees)  # another model may need a file
        is_long = query.temporal or read_objects(query.event).seconds[0]
        size = LONG if is_long else SHORT if is_large(videos) and (top < ALL or pick) else LONG_FOR_CAMERAS
        chunks = chunks_of(scope.recordings, videos, size if joins_files else ONE_FILE)
        videos = [file for chunk in chunks for file in chunk.files]
        picture = self._picture.among(videos) if chosen.sees or narrowing.without else self._picture
        reader = self.default.among(videos) if narrowing.without and self._picture is not self.default else picture
        shortlists = [_shortlist(refiner, videos, 0 if top == ALL else top) for refiner in refiners]
        search = ChunkSearch(query, narrowing, chosen, picture, reader)

        def ground(at: int, refiner: Grounder | None = None) -> Sequence[Moment]:
            try:
                return search.moments(chunks[at], refiner)
            except VideoError as error:  # such as an offline video, for a grounder that looks at pictures
                on_error(error)
                return ()

        found: Found
        if shortlists and shortlists[0].videos >= len(videos):  # all will be refined
            found = dict.fromkeys(range(len(chunks)), ())
        elif pick and not (pick.by_length or shortlists):
            times, needed = [chunk.times for chunk in chunks], abs(pick.place) + pick.number - 1
            found = ground_in_order(search.bounds(chunks, inf), ground, times, pick.place < 0, needed, min_score)
        else:
            wanted = max([len(chunks) if top == ALL else top, *(one.videos for one in shortlists)])
            least = 0 if shortlists else min_score  # refining may raise any score
            bounds = search.bounds(chunks, inf if top == ALL else wanted)
            found = ground_best(bounds, ground, wanted, least, by_moments=not (shortlists or top == ALL))

        for refiner, shortlist in zip(refiners, shortlists, strict=True):
            if shortlist.videos < len(videos):
                log.info("Looking closely at the likeliest %d of %d videos.", shortlist.videos, len(videos))
            refined = {at: moments for at in best_places(found, shortlist.videos) if (moments := ground(at, refiner))}
            found = (found if shortlist.keeps_rest else {}) | refined
        if feedback := query.feedback:  # what was accepted is shown, however its video scores
            judged = (
                at for at, chunk in enumerate(chunks) if any(one.is_right for one in verdicts_on(chunk, feedback))
            )
            found |= {at: ground(at) for at in judged if at not in found}
        results = ranked(found, chunks, query, top, min_score)
        if feedback and feedback.verdicts and feedback.examples:
            results = replace(results, doubtful=most_telling(found, chunks, query))
        notes += [] if results.matches else chosen.hints
        notes += scope.notes_on(results.matches)
        lacking = (
            unmeasured_camerawork(query, (file for at in found for file in chunks[at].files)) if chosen.sees else []
        )
        notes += (f"{one[0].upper()}{one[1:]}." for one in lacking)
        if query.temporal and joins_files:
            shown = {match.address for match in results.matches if not (match.texts and match.context)}
            having = (chunks[at] for at in found if any(file.path in shown for file in chunks[at].files))
            notes += unfound_context(query, having, search.event)
        matches, filters = scope.with_copies(results.matches), narrowing.filters
        return replace(
            results,
            matches=matches,
            notes=notes,
            videos=scope.videos,
            obstacles=[*chosen.obstacles, *lacking],
            filters=filters,
        )

    def ground(self, video: Video, request: Request) -> list[Answer]:
        """In one video there is nothing to select or rank. This makes a pipeline a `Grounder`."""
        witnesses, nowhere = self._witnesses(video), (Moment(Span(0, video.duration), 0.0, sources=()),)

        def with_others(query: Query, seen: Answer) -> Answer:
            if not (self._refiners or request.context) and is_across_sources(query, witnesses):
                moments = related_moments(query, lambda event: self._picture.moments(video, event, None), witnesses)
            else:
                moments = event_moments(query, lambda _: seen.moments, witnesses)
            return replace(seen, moments=tuple(moments) or (nowhere if seen.moments else ()))

        return list(map(with_others, queries_of(request), ask(self.picture_grounder, video, request)))

    @property
    def picture_grounder(self) -> Grounder:
        """The one that has the last word on the picture."""
        return self._refiners[-1] if self._refiners else self.default

    def _witnesses(self, video: Video) -> list[Witness]:
        def answers_alone(source: Source, query: Query) -> bool:
            return source.has(video) if source.has_words and query.quoted else source.answers_alone(video, query)

        return [Witness(cache(partial(moments_of, one, video)), partial(answers_alone, one)) for one in self.sources]

    def _count_sources(self, video: Video) -> int:
        with suppress(VideoError):  # grounding it reports that
            return sum(source.has(video) for source in self.sources)
        return 0


def _shortlist(refiner: Grounder, videos: Sequence[IndexedVideo], top: int) -> Shortlist:
    if isinstance(refiner, HasShortlist):
        return refiner.shortlist
    return Shortlist(max(_LARGE_LIBRARY_SHORTLIST, top) if is_large(videos) else len(videos), keeps_rest=False)
