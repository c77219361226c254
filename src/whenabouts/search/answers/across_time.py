"""Relates a sentence's events over whole recordings, and over all the fixed cameras, which share the clock."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from pathlib import Path

from whenabouts.combining.chains import chained
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.types import Match, Moment, Span
from whenabouts.query.parsing import Query
from whenabouts.search.filters import real_paths
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import ALL
from whenabouts.search.ranking import Results
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.recordings import Recording, recordings_of

Search = Callable[[Query, int, float | None, Narrowing], Results]
Timeline = Recording | None  # None is the clock

_FAINTEST_CONTEXT = 0.01


@dataclass(frozen=True, kw_only=True)
class _Placed(Moment):
    match: Match
    zero: float  # where its recording begins on its timeline


def search_chain(
    query: Query, videos: Sequence[IndexedVideo], search: Search, min_score: float | None, narrowing: Narrowing
) -> Results:
    """All the matches. The period holds for every event, and the camera only for the first."""
    least = DEFAULT_MIN_SCORE if min_score is None else min_score
    main = search(query.main, ALL, min(least, DEFAULT_MIN_SCORE), narrowing)
    if not (query.temporal and main.matches):
        return main
    places = {file.path: (one, at) for one in recordings_of(videos) for at, file in enumerate(one.files)}
    found = {id(query.main): _by_timeline(main.matches, places)}
    near = real_paths(one.files[at] for one, at in places.values() if _timeline(one, at) in found[id(query.main)])
    wider = replace(narrowing, region=None, without=(), filters=replace(narrowing.filters, cameras=(), only=near))
    notes, obstacles = list(main.notes), list(main.obstacles)
    for event in query.leaves[1:]:
        own = search(replace(event, pick=None), ALL, _FAINTEST_CONTEXT, wider)
        found[id(event)] = _by_timeline(own.matches, places)
        notes += own.notes
        obstacles += own.obstacles
        if not any(one.score >= DEFAULT_MIN_SCORE for one in own.matches):
            obstacles.append(f'"{event.named(event.event)}" was not found')
            notes += [] if query.question.is_asked else [f"{obstacles[-1]}."]

    def on(timeline: Timeline) -> Sequence[Moment]:
        return chained(replace(query, pick=None), lambda event: found[id(event)].get(timeline, ()))

    moments = [one for timeline in found[id(query.main)] for one in on(timeline) if isinstance(one, _Placed)]
    matches = sorted((_as_match(one, places) for one in moments), key=lambda one: -one.score)
    shown = [one for one in matches if one.score >= least]
    guess = None if shown else next(iter(matches), None)
    return replace(
        main, matches=shown, best_guess=guess, min_score=least, notes=[*dict.fromkeys(notes)], obstacles=obstacles
    )


def _timeline(recording: Recording, at: int) -> Timeline:
    capture = (file := recording.files[at]).capture
    return None if file.has_objects and capture.start and capture.has_time_of_day and capture.speed == 1 else recording


def _by_timeline(matches: Sequence[Match], places: dict[Path, tuple[Recording, int]]) -> dict[Timeline, list[Moment]]:
    found = defaultdict[Timeline, list[Moment]](list)
    for match in sorted(matches, key=lambda one: -one.score):
        recording, at = places[match.address]
        timeline, zero = _timeline(recording, at), 0.0
        if not timeline and isinstance(match.recorded_at, datetime):
            zero = match.recorded_at.timestamp() - match.start - recording.starts[at]
        own = {field.name: getattr(match, field.name) for field in fields(Moment)}
        found[timeline].append(_Placed(**own, match=match, zero=zero).shifted(zero + recording.starts[at]))
    return found


def _as_match(moment: _Placed, places: dict[Path, tuple[Recording, int]]) -> Match:
    recording, own = places[moment.match.address][0], moment.shifted(-moment.zero)
    whole, plain = Span(0, recording.starts[-1]), Moment(**{one.name: getattr(own, one.name) for one in fields(Moment)})
    span = Span(max(own.start, 0), min(own.end, whole.end))  # "then" may go on in another recording
    context = own.context if own.context and 0 <= own.context.middle <= whole.end else None
    match = recording.match(moment.match.query, replace(plain, span=span, context=context))
    return replace(match, copies=moment.match.copies) if match.address == moment.match.address else match
