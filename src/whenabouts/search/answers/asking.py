"""Answers a sentence: searches for its events, chooses the moments that it asks for, and says what they come to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from whenabouts.combining.chains import picked, recurrences
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.errors import VideoError
from whenabouts.core.replies import Reply
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.query.changes import Kind
from whenabouts.query.names import parse_with_names
from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.questions.question import Ask, Footage, Unanswered
from whenabouts.search.activity_list import list_activity
from whenabouts.search.answers.across_time import search_chain
from whenabouts.search.answers.coverage import Coverage
from whenabouts.search.answers.headline import Findings, headline, seconds_of
from whenabouts.search.answers.peaks import at_the_peak, peak_of
from whenabouts.search.answers.periods import narrowed, or_the_last_week
from whenabouts.search.answers.understanding import understood
from whenabouts.search.answers.unusual import list_unusual
from whenabouts.search.filters import camera_names
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import ALL, Pipeline
from whenabouts.search.ranking import Results
from whenabouts.store.indexed_video import IndexedVideo

DEFAULT_TOP = 10

_LOOKED_AT = 6  # of a camera's files, for a place

OnError = Callable[[VideoError], None]


def footage_of(videos: Sequence[IndexedVideo]) -> Footage:
    fixed = [video for video in videos if video.has_objects]
    cameras = tuple(sorted({name for video in fixed for name in camera_names(video)}))
    return Footage(not videos or any(one.capture.start for one in videos), cameras, 0 < len(fixed) == len(videos))


def usual_top(query: Query) -> int:
    return ALL if query.needs_all else DEFAULT_TOP


def answer(
    pipeline: Pipeline,
    sentence: str,
    videos: Sequence[IndexedVideo],
    top: int | None,
    min_score: float | None,
    on_error: OnError,
    narrowing: Narrowing,
    tells_of_more: bool = True,
) -> tuple[Reply, Results]:
    """With no `top`, ten matches are given, or all if the answer rests on all. To tell of more, one more is sought."""
    query = parse_with_names(sentence, narrowing.things, narrowing.literal, footage := footage_of(videos))
    query = query.with_feedback(narrowing.feedback) if narrowing.feedback else query
    unwanted = (parse_with_names(one.text, narrowing.things, narrowing.literal) for one in narrowing.without)
    narrowing = replace(narrowing, without=tuple(unwanted))
    query, filters = narrowed(query, narrowing.filters, videos)
    if query.main.is_activity and not query.temporal:
        filters = or_the_last_week(filters, videos)
    # Only a fixed camera's people can be counted, so elsewhere "who" needs only the best.
    is_countable = not query.quoted and any(one.has_objects for one in videos)
    needs_all = query.needs_all and (is_countable or query.question.ask is not Ask.WHO)
    narrowing, top = replace(narrowing, filters=filters), top or (ALL if needs_all else DEFAULT_TOP)
    search = partial(_search, pipeline, videos, on_error)
    if query.question.ask is Ask.UNUSUAL:
        results = list_unusual(videos, pipeline, narrowing)
    elif query.is_strict or query.main.is_activity:
        results = search_chain(query, videos, search, min_score, narrowing)
    else:
        results = search(
            query, ALL if needs_all or query.pick or top == ALL else top + tells_of_more, min_score, narrowing
        )
    reply = Reply(None, tuple(results.matches))
    if query.question.is_asked:
        if filters.period and not footage.has_dates:
            results = replace(results, obstacles=["no video says when it was recorded"])
        coverage = Coverage.of(results.videos, filters, videos)
        query = query if results.matches else _with_unknown_place(query, coverage, pipeline)
        findings = _findings(
            query, results, coverage, not (needs_all or query.is_strict) and len(results.matches) > top
        )
        if not results.matches and (state := _what_comes_or_goes(query)):  # which it may have done out of view
            findings = findings._replace(is_there=bool(search(state, 1, min_score, narrowing).matches))
        reply = _reply(query, findings)
    matches = [one if query.main.is_activity else replace(one, query=sentence) for one in reply.matches[:top]]
    readings, more = understood(query, filters, footage.is_all_fixed), len(reply.matches) > top
    doubtful = tuple(replace(one, query=sentence) for one in results.doubtful)
    reply = replace(reply, matches=tuple(matches), understood=readings, more=more, doubtful=doubtful)
    return reply, replace(results, filters=filters)


def _reply(query: Query, findings: Findings) -> Reply:
    (text, is_answered), ask, matches = headline(query, findings), query.question.ask or Ask.WHEN, findings.matches
    count = len(matches) if ask.is_count else None
    seconds = round(seconds_of(matches), 3) if ask is Ask.HOW_LONG else None
    return Reply(text, tuple(matches), asks=str(ask), is_answered=is_answered, count=count, seconds=seconds)


def _what_comes_or_goes(query: Query) -> Query | None:
    change = None if query.question.unanswered else query.change
    if not (change and change.kind in (Kind.APPEARS, Kind.DISAPPEARS)):
        return None
    return replace(parse_query(change.state), mentions=query.mentions)


def _search(
    pipeline: Pipeline,
    videos: Sequence[IndexedVideo],
    on_error: OnError,
    query: Query,
    top: int,
    min_score: float | None,
    narrowing: Narrowing,
) -> Results:
    if not query.is_activity:
        return pipeline.search(query, videos, top, min_score, on_error, narrowing)
    results = list_activity(videos, pipeline, narrowing)
    return replace(results, matches=[] if query.is_unseen else results.matches)


def _with_unknown_place(query: Query, coverage: Coverage, pipeline: Pipeline) -> Query:
    """That nobody was found in "the garage" means nothing, if no camera is known to show one."""
    main = query.main
    place = read_objects(main.change.state if main.change else main.event).place
    if not (place and place.name.startswith(("the ", "my ", "our ")) and coverage.cameras):
        return query
    some = (one for camera in coverage.cameras for one in camera.videos[:: -(-len(camera.videos) // _LOOKED_AT)])
    if any(pipeline.default.shows(one, place) for one in some):
        return query
    words = next(
        one
        for one in (" ".join(place), place.name, place.name.split()[-1])
        if one in query.text.lower() or " " not in one
    )
    unknown = Unanswered(words, "no camera is known to show that place", "here" * (not main.change))
    return replace(query, question=replace(query.question, unanswered=(*query.question.unanswered, unknown)))


def _findings(query: Query, results: Results, coverage: Coverage, is_cut_short: bool) -> Findings:
    ask, matches, peak = query.question.ask, results.matches, None
    total = len(matches)
    if query.pick:
        matches = sort_matches(recurrences(matches), Sort.TIME)
        matches, total = picked(matches, query.pick, lambda one: one.clock_length), len(matches)
    elif ask in (Ask.BUSIEST, Ask.QUIETEST):
        peak, matches = peak_of(matches, coverage, query.question.unit, is_most=ask is Ask.BUSIEST)
    elif read_objects(query.main.event).is_at_once and query.is_count:
        matches = at_the_peak(matches)
    doubted = bool(matches) and max(one.score for one in matches) < 2 * DEFAULT_MIN_SCORE
    return Findings(matches, total, is_cut_short, doubted, coverage, results.obstacles, peak)
