"""Searching many videos."""

import inspect
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from whenabouts.api.forgotten_query import check_not_a_path
from whenabouts.api.judged import Judged
from whenabouts.api.pointing import Pointers, picture_at, pointed_at, video_at
from whenabouts.api.videos import Failures, as_paths, log_notes, opened, sources_at
from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.examples import Spot
from whenabouts.core.limits import check_search
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Grounder
from whenabouts.core.replies import Reply
from whenabouts.core.sorting import parse_sort, sort_matches
from whenabouts.core.types import SEEN, Match
from whenabouts.encoders.encoder import Encoder
from whenabouts.export.notebook import Matches
from whenabouts.indexing.job import Pass
from whenabouts.loading import DEFAULT_MODEL, StrPath, encoder_for, is_trained, load_encoder, load_pipeline
from whenabouts.query.dates import When
from whenabouts.query.parsing import parse_query
from whenabouts.query.questions.question import Ask, Footage
from whenabouts.search.activity_list import list_activity
from whenabouts.search.answers.asking import DEFAULT_TOP, answer
from whenabouts.search.answers.periods import within
from whenabouts.search.filters import Filters
from whenabouts.search.guidance import Guidance, MomentPointer, PicturePointer, Pointer, guided
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.taking_examples import example_of_picture
from whenabouts.sources.registry import check_options
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def find(
    query: str | os.PathLike[str] | None = None,
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    like: Pointers = (),
    unlike: Pointers = (),
    labels: StrPath | None = None,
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
    photos: bool | None = None,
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
    `like` and `unlike` are examples, with a sentence or without: pictures, matches, or moments such as "a.mp4@0:42".
    `labels` is a file with what is right and wrong for this query, which the search then learns from.
    With `literal`, no words are read as a question, a name, an order of events, a change or an exclusion.
    `without` leaves out the times when something is seen, and `region` is (x, y, w, h) in fractions of the picture.
    `since` and `until` are dates, times, or words such as "yesterday 2am". `only` names the files, among those at
    `paths`, whose moments are wanted; the rest of their recordings still gives context.
    The `options` are each source's own: `speech`, `ocr` and `sounds`. True indexes it, None searches what the index
    has, and False leaves it out. So it is with `photos`. `sources` chooses among "seen", "said", "written" and "heard".
    A video that cannot be read is passed to `on_error`. Without that it is logged, or raised if no video could be
    read. With `sort="time"`, the same matches come in the order in which they happen.
    """
    reply = _ask(SimpleNamespace(**locals()), tells_of_more=False)
    if reply.text and not reply.is_answered:
        log.warning("%s", reply.text)
    return Matches(reply.matches)


def ask(
    query: str | os.PathLike[str] | None = None, paths: StrPath | Iterable[StrPath] | None = None, **options: Any
) -> Reply:
    """The answer to `query` in words, how that was understood, and the matches. `options` are those of `find`."""
    (arguments := inspect.signature(find).bind(query, paths, **options)).apply_defaults()
    return _ask(SimpleNamespace(**arguments.arguments), tells_of_more=True)


def _ask(given: SimpleNamespace, tells_of_more: bool) -> Reply:
    """`given` has the arguments of `find`."""
    sentence, like, unlike = _checked_query(given)
    filters = _filters(given.since, given.until, given.camera, given.only)
    order, narrowing = (
        parse_sort(given.sort),
        Narrowing.of(given.region, given.without, given.sources, filters, given.literal),
    )
    if sentence is None and narrowing.sources and SEEN not in narrowing.sources:
        raise InputError("a picture can be looked for only in what is seen")
    if narrowing.region:
        has_default = given.model in (None, DEFAULT_MODEL) or is_trained(given.model)
        narrowing.check(is_default=sentence is not None and has_default and not given.enrich)
    judged = Judged(sentence, given.labels)
    store, failures = Store(given.index_dir), Failures(given.on_error)
    if (named := sources_at(store, given.paths, failures, given.photos)) == []:
        return Reply(None)

    encoder = partial(load_encoder, encoder_for(given.model, given.encoder), given.runtime)
    pipeline = load_pipeline(store, encoder, given.model, given.enrich, given.options, given.on_progress)
    if sentence is not None:
        pipeline.check(sentence, narrowing)
    liked, unliked = ([_opened(one, store, encoder(), given.on_progress) for one in some] for some in (like, unlike))
    period = _period_to_index(sentence, narrowing) if sentence else filters
    videos = opened(store, encoder(), named, failures, given.on_progress, Pass.FULL_IF_NEW, period, given.photos)
    guidance = Guidance(liked, unliked, *judged.among(videos, store, encoder()))
    pipeline, sentence, narrowing = guided(pipeline, sentence, _with_each_camera(narrowing, videos), guidance, store)
    reply, results = answer(
        pipeline, sentence, videos, given.top, given.min_score, failures.add, narrowing, tells_of_more
    )
    failures.settle(videos)
    if reply.understood:
        log.info("Read as: %s", " · ".join(one.meaning for one in reply.understood))
    log_notes(results, reply)
    return replace(reply, matches=tuple(sort_matches(reply.matches, order)))


def _checked_query(given: SimpleNamespace) -> tuple[str | None, list[Path | Spot], list[Path | Spot]]:
    """The sentence, if there is one, and the examples."""
    query, like, unlike = given.query, pointed_at(given.like), pointed_at(given.unlike)
    if isinstance(query, os.PathLike):
        like, query = [*pointed_at(query), *like], None
    if query is not None and not isinstance(query, str):
        raise InputError(f"the query is one sentence, not a {type(query).__name__}; for a list of them, use align")
    if query is None and not like:
        raise InputError('say what to look for, such as "a red car", or give an example with --like')
    check_search(query, DEFAULT_TOP if given.top is None else given.top, given.min_score)
    check_options(given.options)
    if query is not None:
        check_not_a_path(query, given.paths is not None)
    elif given.model or given.enrich:
        raise InputError("a picture is searched by likeness alone, so leave out the model and enrichment")
    return query, like, unlike


def _opened(
    one: Path | Spot, store: Store, encoder: Encoder, on_progress: Callable[[Progress], None] | None
) -> Pointer:
    if isinstance(one, Path):
        return PicturePointer(one.name, example_of_picture(encoder, picture_at(one)))
    return MomentPointer(video_at(one, store, encoder, on_progress), one.span, one.box)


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
    return Matches(results.matches)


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
