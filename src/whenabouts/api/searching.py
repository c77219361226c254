"""Searching many videos."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from whenabouts.api.forgotten_query import check_not_a_path
from whenabouts.api.videos import Failures, as_paths, log_notes, opened, sources_at
from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.limits import check_search
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Grounder
from whenabouts.core.replies import Reply
from whenabouts.core.sorting import parse_sort, sort_matches
from whenabouts.core.types import SEEN, Match
from whenabouts.indexing.job import Pass
from whenabouts.loading import DEFAULT_MODEL, StrPath, encoder_for, load_encoder, load_pipeline
from whenabouts.query.dates import When
from whenabouts.query.parsing import parse_query
from whenabouts.query.questions.question import Ask, Footage
from whenabouts.search.activity_list import list_activity
from whenabouts.search.answers.asking import DEFAULT_TOP, answer
from whenabouts.search.answers.periods import within
from whenabouts.search.filters import Filters
from whenabouts.search.narrowing import Narrowing
from whenabouts.sources.registry import check_options
from whenabouts.sources.seen.likeness import picture_vector
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def find(
    query: str | os.PathLike[str],
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    top: int | None = None,
    min_score: float | None = None,
    sort: str = "score",
    literal: bool = False,
    without: str | Sequence[str] = (),
    region: str | Sequence[float] | None = None,
    since: When | None = None,
    until: When | None = None,
    camera: str | Sequence[str] | None = None,
    only: StrPath | Iterable[StrPath] | None = None,
    model: StrPath | Grounder | None = None,
    enrich: bool | StrPath = False,
    sources: str | Sequence[str] = (),
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> list[Match]:
    """The matches for `query` in the videos and folders at `paths`, best first. New videos are indexed.

    A `Path` as the query is a picture to look for. With no paths, everything indexed is searched. With no `top`, ten
    matches are given, or all if the query asks who, how many or how long. With no `min_score`, it is 0.2.
    With `literal`, no words are read as a question, an order of events, a change or an exclusion.
    `without` leaves out the times when something is seen, and `region` is (x, y, w, h) in fractions of the picture.
    `since` and `until` are dates, times, or words such as "yesterday 2am". `only` names the files, among those at
    `paths`, whose moments are wanted; the rest of their recordings still gives context.
    The `options` are each source's own: `speech`, `ocr` and `sounds`. True indexes it, None searches what the index
    has, and False leaves it out. `sources` chooses among "seen", "said", "written" and "heard".
    A video that cannot be read is passed to `on_error`. Without that it is logged, or raised if no video could be
    read. With `sort="time"`, the same matches come in the order in which they happen.
    """
    settings = {
        "top": top,
        "min_score": min_score,
        "sort": sort,
        "literal": literal,
        "without": without,
        "region": region,
        "since": since,
        "until": until,
        "camera": camera,
        "only": only,
        "model": model,
        "enrich": enrich,
        "sources": sources,
        "index_dir": index_dir,
        "encoder": encoder,
        "runtime": runtime,
        "on_progress": on_progress,
        "on_error": on_error,
    }
    reply = _ask(query, paths, False, **settings, **options)  # type: ignore[arg-type]
    if reply.text and not reply.is_answered:
        log.warning("%s", reply.text)
    return list(reply.matches)


def ask(query: str | os.PathLike[str], paths: StrPath | Iterable[StrPath] | None = None, **options: Any) -> Reply:
    """The answer to `query` in words, how that was understood, and the matches. `options` are those of `find`."""
    return _ask(query, paths, True, **options)


def _ask(
    query: str | os.PathLike[str],
    paths: StrPath | Iterable[StrPath] | None,
    tells_of_more: bool,
    *,
    top: int | None = None,
    min_score: float | None = None,
    sort: str = "score",
    literal: bool = False,
    without: str | Sequence[str] = (),
    region: str | Sequence[float] | None = None,
    since: When | None = None,
    until: When | None = None,
    camera: str | Sequence[str] | None = None,
    only: StrPath | Iterable[StrPath] | None = None,
    model: StrPath | Grounder | None = None,
    enrich: bool | StrPath = False,
    sources: str | Sequence[str] = (),
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> Reply:
    check_search(query, DEFAULT_TOP if top is None else top, min_score)
    check_options(options)
    order = parse_sort(sort)
    narrowing = Narrowing.of(region, without, sources, _filters(since, until, camera, only), literal)
    if isinstance(query, str):
        check_not_a_path(query, paths is not None)
    if not isinstance(query, str) and (model or enrich):
        raise InputError("a picture is searched by likeness alone, so leave out the model and enrichment")
    if not isinstance(query, str) and narrowing.sources and SEEN not in narrowing.sources:
        raise InputError("a picture can be looked for only in what is seen")
    narrowing.check(is_default=isinstance(query, str) and model in (None, DEFAULT_MODEL) and not enrich)
    store, failures = Store(index_dir), Failures(on_error)
    if (named := sources_at(store, paths, failures)) == []:
        return Reply(None)

    frame_encoder = partial(load_encoder, encoder_for(model, encoder), runtime)
    pipeline = load_pipeline(store, frame_encoder, model, enrich, options, on_progress)
    if isinstance(query, str):
        pipeline.check(sentence := query, narrowing)
    else:
        pipeline, sentence = pipeline.like(picture_vector(frame_encoder(), Path(query))), f"like {Path(query).name}"
        narrowing = replace(narrowing, literal=True)
    period = _period_to_index(sentence, narrowing)
    videos = opened(store, frame_encoder(), named, failures, on_progress, Pass.FULL_IF_NEW, period)
    narrowing = _with_each_camera(narrowing, videos)
    reply, results = answer(pipeline, sentence, videos, top, min_score, failures.add, narrowing, tells_of_more)
    failures.settle(videos)
    if reply.understood:
        log.info("Read as: %s", " · ".join(one.meaning for one in reply.understood))
    log_notes(results, reply)
    return replace(reply, matches=tuple(sort_matches(reply.matches, order)))


def _with_each_camera(narrowing: Narrowing, videos: Sequence[IndexedVideo]) -> Narrowing:
    """Of the files that are wanted, since one may hold several."""
    if (files := narrowing.filters.only) is None:
        return narrowing
    wanted = {*files, *(Path(one.record.path) for one in videos if Path(file_of(one.record.path)) in files)}
    return replace(narrowing, filters=replace(narrowing.filters, only=wanted))


def _period_to_index(sentence: str, narrowing: Narrowing) -> Filters:
    """What is usual is told from other days too."""
    question = parse_query(sentence, narrowing.literal, Footage(has_dates=True)).question
    with suppress(InputError):  # the answer says so
        if question.period and question.ask not in (None, Ask.UNUSUAL):
            return within(question.period, narrowing.filters)
    return narrowing.filters


def activity(
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    region: str | Sequence[float] | None = None,
    since: When | None = None,
    until: When | None = None,
    camera: str | Sequence[str] | None = None,
    only: StrPath | Iterable[StrPath] | None = None,
    sources: str | Sequence[str] = (),
    picture: StrPath | None = None,
    overwrite: bool = False,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> list[Match]:
    """What moved before fixed cameras, and what was heard, in the order of time. A match's `query` says what it was.

    `picture` is a PNG file to draw it in. The other arguments are as in `find`.
    """
    from whenabouts.export.activity_picture import check_picture, write_picture  # loads PyAV

    check_options(options)
    narrowing = Narrowing.of(region, (), sources, _filters(since, until, camera, only))
    drawn = Path(picture).expanduser() if picture else None
    store, failures = Store(index_dir), Failures(on_error)
    if drawn:
        check_picture(drawn, overwrite)
    if (named := sources_at(store, paths, failures)) == []:
        return []
    frame_encoder = load_encoder(encoder, runtime)
    videos = opened(store, frame_encoder, named, failures, on_progress, filters=narrowing.filters)
    failures.settle(videos)
    narrowing = _with_each_camera(narrowing, videos)
    results = list_activity(
        videos, load_pipeline(store, lambda: frame_encoder, None, False, options, on_progress), narrowing
    )
    log_notes(results)
    if drawn:
        fixed = [video for video in narrowing.filters.choose(videos)[0] if video.has_objects]
        moved = [one for one in results.matches if SEEN in one.sources]
        write_picture(drawn, fixed, moved)
    return results.matches


def _filters(
    since: When | None,
    until: When | None,
    camera: str | Sequence[str] | None,
    only: StrPath | Iterable[StrPath] | None = None,
) -> Filters:
    filters = Filters.of(since, until, camera, None if only is None else {path.resolve() for path in as_paths(only)})
    if filters.period:
        log.info("Searching what was recorded %s.", filters.period)
    return filters
