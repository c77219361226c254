"""Searching many videos."""

import logging
import os
import sys
from collections.abc import Callable, Iterable, Sequence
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
from whenabouts.core.sorting import parse_sort, sort_matches
from whenabouts.core.types import SEEN, Match
from whenabouts.indexing.job import Pass
from whenabouts.loading import DEFAULT_MODEL, StrPath, encoder_for, load_encoder, load_pipeline
from whenabouts.query.dates import When
from whenabouts.query.parsing import parse_query
from whenabouts.query.questions import read_question
from whenabouts.search.activity_list import list_activity
from whenabouts.search.filters import Filters
from whenabouts.search.narrowing import Narrowing
from whenabouts.sources.registry import check_options
from whenabouts.sources.seen.likeness import picture_vector
from whenabouts.store.store import Store

log = logging.getLogger(__name__)

DEFAULT_TOP = 10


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
    matches are given, or all if the query asks how many times. With no `min_score`, it is 0.2.
    With `literal`, no words are read as a question, an order of events, a change or an exclusion.
    `without` leaves out the times when something is seen, and `region` is (x, y, w, h) in fractions of the picture.
    `since` and `until` are dates, times, or words such as "yesterday 2am". `only` names the files, among those at
    `paths`, whose moments are wanted; the rest of their recordings still gives context.
    The `options` are each source's own: `speech`, `ocr` and `sounds`. True indexes it, None searches what the index
    has, and False leaves it out. `sources` chooses among "seen", "said", "written" and "heard".
    A video that cannot be read is passed to `on_error`. Without that it is logged, or raised if no video could be
    read. With `sort="time"`, the same matches come in the order in which they happen.
    """
    top = default_top(query, literal) if top is None else top
    check_search(query, top, min_score)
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
        return []

    frame_encoder = partial(load_encoder, encoder_for(model, encoder), runtime)
    pipeline = load_pipeline(store, frame_encoder, model, enrich, options, on_progress)
    if isinstance(query, str):
        parsed = pipeline.read(query, narrowing)
    else:
        pipeline = pipeline.like(picture_vector(frame_encoder(), Path(query)))
        parsed = parse_query(f"like {Path(query).name}", literal=True)
    videos = opened(store, frame_encoder(), named, failures, on_progress, Pass.FULL_IF_NEW, narrowing.filters)
    if (files := narrowing.filters.only) is not None:  # each camera in them
        wanted = {*files, *(Path(one.record.path) for one in videos if Path(file_of(one.record.path)) in files)}
        narrowing = replace(narrowing, filters=replace(narrowing.filters, only=wanted))
    results = pipeline.search(parsed, videos, top, min_score, failures.add, narrowing)
    failures.settle(videos)
    log_notes(results)
    if results.searched and not (results.matches or results.best_guess):
        log.info("Nothing found.")
    return sort_matches(results.matches, order)


def asks_for_count(query: str | os.PathLike[str], literal: bool = False) -> bool:
    return isinstance(query, str) and not literal and read_question(query)[1]


def default_top(query: str | os.PathLike[str], literal: bool = False) -> int:
    return sys.maxsize if asks_for_count(query, literal) else DEFAULT_TOP


def activity(
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    region: str | Sequence[float] | None = None,
    since: When | None = None,
    until: When | None = None,
    camera: str | Sequence[str] | None = None,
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
    narrowing = Narrowing.of(region, (), sources, _filters(since, until, camera))
    drawn = Path(picture).expanduser() if picture else None
    store, failures = Store(index_dir), Failures(on_error)
    if drawn:
        check_picture(drawn, overwrite)
    if (named := sources_at(store, paths, failures)) == []:
        return []
    frame_encoder = load_encoder(encoder, runtime)
    videos = opened(store, frame_encoder, named, failures, on_progress, filters=narrowing.filters)
    failures.settle(videos)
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
