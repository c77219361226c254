"""The one path from a sentence to its moments. The commands, the Python API, the server and `eval` all take it."""

import heapq
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.protocols import Grounder, HasShortlist, Shortlist, Video
from whenabouts.core.types import Answer, Match, Moment, Request, Span
from whenabouts.grounding.confidence import threshold
from whenabouts.grounding.exclusions import without
from whenabouts.grounding.validation import ask
from whenabouts.language.query import Query, parse_query
from whenabouts.library.library import IndexedVideo
from whenabouts.search.calibration import Calibration, calibration_for
from whenabouts.search.chunks import LONG, ONE_FILE, SHORT, Chunk, across_boundaries, chunk_bounds, chunks_of
from whenabouts.search.evidence import EvidenceSource, WordSource, is_large
from whenabouts.search.fusion import fuse
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.notes import fixed_cameras, quick_passes, unseen_context
from whenabouts.search.picture import PictureEvidence
from whenabouts.search.scope import scope_of
from whenabouts.search.selection import ground_best
from whenabouts.search.sources import choose_sources

log = logging.getLogger(__name__)

_LARGE_LIBRARY_SHORTLIST = 40  # videos, for a model that states no shortlist

Found = dict[int, Sequence[Moment]]  # by the chunk's place, and in the time of its recording


@dataclass(frozen=True)
class Results:
    matches: list[Match]  # best first
    best_guess: Match | None  # only if there is no match
    min_score: float
    notes: Sequence[str] = ()  # what the user must know to read these rightly
    count: int | None = None  # of all matches, however few are given, if the query asks how many
    searched: int = 0  # how many videos passed the filters


class Pipeline:
    def __init__(
        self,
        picture: EvidenceSource,
        others: Sequence[WordSource] = (),
        refiners: Sequence[Grounder] = (),
        default: PictureEvidence | None = None,
    ) -> None:
        """Each of the `refiners` looks at the best videos so far, and its moments replace those of `picture`.

        `default` finds what is to be left out, if `picture` reads no sentences.
        """
        self._default = default or picture
        self._picture, self._others, self._refiners = picture, others, refiners

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        for source in (self._picture, *self._others):
            source.prepare(videos)

    def search(
        self,
        sentence: str,
        videos: Sequence[IndexedVideo],
        top: int,
        min_score: float | None,
        on_error: Callable[[VideoError], None],
        narrowing: Narrowing | None = None,
    ) -> Results:
        """Without `min_score`, it follows what is searched. Equal scores keep the order of the videos."""
        query, narrowing = parse_query(sentence), narrowing or Narrowing()
        reader = self._picture if isinstance(self._picture, PictureEvidence) and not self._refiners else None
        narrowing.check(is_default=reader is not None)
        scope = scope_of(videos, narrowing.filters, self._count_words)
        videos, notes = scope.videos, list(scope.notes)
        if not (searched := len(videos)):
            return Results([], None, min_score or 0, notes, 0 if query.is_count else None)
        sees, others, on_sources, hints = choose_sources(query, videos, self._others, narrowing.sources)
        if not (sees or others):
            raise InputError(
                f"what is {' or '.join(narrowing.sources)} is not searched here, since that was turned off"
            )
        notes += on_sources
        if sees:
            notes += quick_passes(videos)
            videos, left_out = fixed_cameras(videos) if narrowing.region else (videos, [])
            notes += left_out
        reader, refiners = (reader, self._refiners) if sees else (None, ())
        size = (LONG if query.temporal else SHORT) if reader else ONE_FILE  # another model may need a file
        chunks = chunks_of(scope.recordings, videos, size)
        videos = [file for chunk in chunks for file in chunk.files]
        # Another model's scores are its own.
        calibration = calibration_for(query, videos, reader) if reader and not narrowing.region else Calibration()
        if min_score is None:
            min_score = round(calibration.shown(threshold(sum(video.duration for video in videos))), 3)
        shortlists = [_shortlist(refiner, videos, top) for refiner in refiners]

        def ground(at: int, grounder: Grounder = self._picture) -> Sequence[Moment]:
            try:
                return self._moments(grounder if sees else None, others, chunks[at], query, narrowing, calibration)
            except VideoError as error:  # such as an offline video, for a grounder that looks at pictures
                on_error(error)
                return ()

        found: Found
        if narrowing.region or (shortlists and shortlists[0].videos >= len(videos)):
            # There is nothing to choose: the bounds are of the whole picture, or all will be refined.
            found = {at: () if shortlists else ground(at) for at in range(len(chunks))}
        else:
            seen = [calibration.bounds(self._picture.bounds(query, videos), videos)] if sees else []
            bounds = [chunk_bounds(one, chunks, is_picture=True) for one in seen]
            bounds += [chunk_bounds(source.bounds(query, videos), chunks, is_picture=False) for source in others]
            wanted = max([len(chunks) if query.is_count else top, *(one.videos for one in shortlists)])
            least = 0 if shortlists else calibration.unshown(min_score)  # refining may raise any score
            found = ground_best(bounds, ground, wanted, least)

        for refiner, shortlist in zip(refiners, shortlists, strict=True):
            if shortlist.videos < len(videos):
                log.info("Looking closely at the likeliest %d of %d videos.", shortlist.videos, len(videos))
            kept = found if shortlist.keeps_rest else {}
            found = kept | {at: moments for at in _best(found, shortlist.videos) if (moments := ground(at, refiner))}
        results = _ranked(found, chunks, query, top, min_score, calibration.shown)
        notes += [] if results.matches else hints
        notes += scope.notes_on(results.matches)
        shown = {match.address for match in results.matches if not (match.words or match.written)}
        having = (chunks[at] for at in found if any(file.path in shown for file in chunks[at].files))
        notes += unseen_context(query, having, reader) if reader else []
        return replace(results, matches=scope.with_copies(results.matches), notes=notes, searched=searched)

    def ground(self, video: Video, request: Request) -> list[Answer]:
        """In one video there is nothing to select or rank. This makes a pipeline a `Grounder`."""
        has_words = any(parse_query(one).quoted for one in request.queries) and any(
            source.has_words(video) for source in self._others
        )
        answers, nowhere = [], (Moment(Span(0, video.duration), 0.0, sources=()),)
        for query, seen, words in zip(
            request.queries, ask(self.picture_grounder, video, request), self.words(video, request), strict=True
        ):
            is_literal = has_words and parse_query(query).quoted
            answers.append(
                replace(seen, moments=(fuse(words) or nowhere) if is_literal else fuse([seen.moments, *words]))
            )
        return answers

    def words(self, video: Video, request: Request) -> list[list[Sequence[Moment]]]:
        """For each query, the moments of each source but the picture."""
        answers = [source.ground(video, request) for source in self._others]
        return [[one[at].moments for one in answers] for at in range(len(request.queries))]

    @property
    def picture_grounder(self) -> Grounder:
        """The one that has the last word on the picture."""
        return self._refiners[-1] if self._refiners else self._picture

    def _count_words(self, video: Video) -> int:
        with suppress(VideoError):  # grounding it reports that
            return sum(source.has_words(video) for source in self._others)
        return 0

    def _moments(
        self,
        grounder: Grounder | None,
        others: Sequence[WordSource],
        chunk: Chunk,
        query: Query,
        narrowing: Narrowing,
        calibration: Calibration,
    ) -> Sequence[Moment]:
        request = replace(query.request, region=narrowing.region)

        def seen(video: Video) -> Sequence[Moment]:
            moments = ask(grounder, video, request)[0].moments if grounder else ()
            return calibration.rescored(video, moments) if moments and isinstance(video, IndexedVideo) else moments

        def said_or_written(source: WordSource) -> Sequence[Moment]:
            return chunk.in_files(lambda video: source.ground(video, request)[0].moments)

        def unwanted(video: Video) -> Sequence[Moment]:
            answers = self._default.ground(video, Request(narrowing.without, region=narrowing.region))
            return [moment for answer in answers for moment in answer.moments]

        moments: Sequence[Moment] = fuse([chunk.in_picture(seen), *map(said_or_written, others)])
        if narrowing.without:
            moments = without(moments, chunk.in_picture(unwanted))
        if not (chunk.is_joined or narrowing.filters.period):
            return moments
        return [one for one in moments if narrowing.filters.keeps(chunk.recording, chunk.wanted, one.span)]


def _shortlist(refiner: Grounder, videos: Sequence[IndexedVideo], top: int) -> Shortlist:
    if isinstance(refiner, HasShortlist):
        return refiner.shortlist
    return Shortlist(max(_LARGE_LIBRARY_SHORTLIST, top) if is_large(videos) else len(videos), keeps_rest=False)


def _best(found: Found, count: int) -> list[int]:
    return sorted(heapq.nlargest(count, sorted(found), key=lambda at: found[at][0].score if found[at] else 0))


def _ranked(
    found: Found,
    chunks: Sequence[Chunk],
    query: Query,
    top: int,
    min_score: float,
    shown: Callable[[float], float],
) -> Results:
    moments = across_boundaries((chunks[at], found[at]) for at in sorted(found))
    best = [
        recording.match(query.text, replace(one, score=shown(one.score)))
        for recording, one in heapq.nlargest(top, moments, key=lambda pair: pair[1].score)
    ]
    matches = [match for match in best if match.score >= min_score]
    count = sum(shown(one.score) >= min_score for _, one in moments) if query.is_count else None
    return Results(matches, best[0] if best and not matches else None, min_score, count=count)
