"""The public functions. docs/python.md is their manual."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from whenabouts.core import cluster
from whenabouts.core.errors import InputError, LeftOutError, VideoError
from whenabouts.core.limits import check_min_score, check_search, check_steps
from whenabouts.core.protocols import Grounder
from whenabouts.core.sorting import parse_sort, sort_matches
from whenabouts.core.types import Match
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.activity import moving_boxes
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE
from whenabouts.language.questions import read_question
from whenabouts.language.steps import parse_steps
from whenabouts.library.forgotten_query import check_not_a_path
from whenabouts.library.job import Pass
from whenabouts.library.library import IndexedVideo, Library, Progress
from whenabouts.library.selection import Source, select
from whenabouts.library.store import Store
from whenabouts.loading import DEFAULT_MODEL, StrPath, encoder_for, load_encoder, load_pipeline, load_transcripts
from whenabouts.search.activity import list_activity
from whenabouts.search.image_query import ImageEvidence
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.picture import PictureEvidence
from whenabouts.search.pipeline import Pipeline, Results
from whenabouts.search.steps import PlacedStep, align_steps
from whenabouts.speech import Speech

log = logging.getLogger(__name__)

DEFAULT_TOP = 10


@dataclass(frozen=True)
class Indexed:
    """A video that is in the index. `is_new` tells whether this call put it there."""

    video: Path
    duration: float
    is_new: bool
    is_quick: bool = False  # only a quick pass was made over it so far


def find(
    query: str | os.PathLike[str],
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    top: int | None = None,
    min_score: float | None = None,
    sort: str = "score",
    without: str | Sequence[str] = (),
    region: str | Sequence[float] | None = None,
    model: StrPath | Grounder | None = None,
    enrich: bool | StrPath = False,
    speech: bool | Speech | None = None,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[Match]:
    """When `query` happens in the videos and folders at `paths`, best first. New videos are indexed.

    A `Path` as the query is a picture to look for. With no paths, everything indexed is searched. With no `top`, ten
    matches are given, or all if the query asks how many times. With no `min_score`, it follows what is searched.
    `without` leaves out the times when something is seen, and `region` is (x, y, w, h) in fractions of the picture.
    A video that cannot be read is passed to `on_error`. Without that it is logged, or raised if no video could be
    read. With `sort="time"`, the same matches come in the order in which they happen.
    """
    top = default_top(query) if top is None else top
    check_search(query, top, min_score)
    order, narrowing = parse_sort(sort), Narrowing.of(region, without)
    if isinstance(query, str):
        check_not_a_path(query, paths is not None)
    if not isinstance(query, str) and (model or enrich):
        raise InputError("a picture is searched by likeness alone, so leave out the model and enrichment")
    narrowing.check(is_default=isinstance(query, str) and model in (None, DEFAULT_MODEL) and not enrich)
    store, failures = Store(index_dir), _Failures(on_error)
    if (sources := _sources(store, paths, failures)) == []:
        return []

    frame_encoder = partial(load_encoder, encoder_for(model, encoder), runtime)
    if isinstance(query, str):
        pipeline = load_pipeline(store, frame_encoder, model, enrich, speech, on_progress)
        for text in (query, *narrowing.without):
            frame_encoder().check_length(text)
    else:
        pipeline, query = _image_pipeline(Path(query), store, frame_encoder()), f"like {Path(query).name}"
    videos = _opened(store, frame_encoder(), sources, failures, on_progress, Pass.FULL_IF_NEW)
    results = pipeline.search(query, videos, top, min_score, failures.add, narrowing)
    failures.settle(videos)
    _log(results)
    return sort_matches(results.matches, order)


def default_top(query: str | os.PathLike[str]) -> int:
    return sys.maxsize if isinstance(query, str) and read_question(query)[1] else DEFAULT_TOP


def activity(
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    region: str | Sequence[float] | None = None,
    picture: StrPath | None = None,
    overwrite: bool = False,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[Match]:
    """What moved before fixed cameras, by video and time. A match's `query` says what it was, as far as that is known.

    `picture` is a PNG file to draw it in. The other arguments are as in `find`.
    """
    from whenabouts.export.activity_picture import check_picture, write_picture  # loads PyAV

    box, drawn = Narrowing.of(region, ()).region, Path(picture).expanduser() if picture else None
    store, failures = Store(index_dir), _Failures(on_error)
    if drawn:
        check_picture(drawn, overwrite)
    if (sources := _sources(store, paths, failures)) == []:
        return []
    frame_encoder = load_encoder(encoder, runtime)
    videos = _opened(store, frame_encoder, sources, failures, on_progress)
    failures.settle(videos)
    results = list_activity(videos, frame_encoder, box)
    _log(results)
    if drawn:
        write_picture(
            drawn,
            [(video, moving_boxes(video.track(), box)) for video in videos if video.has_foreground],
            results.matches,
        )
    return results.matches


def align(
    steps: str | Sequence[str],
    video: StrPath,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    model: StrPath | Grounder | None = None,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> list[Match | None]:
    """When each step happens in a video, in the steps' order, with None for one that is not shown.

    `steps` is a list of sentences, or the text of a numbered or bulleted list.
    """
    placed = place_steps(steps, video, min_score, model, index_dir, encoder, runtime, on_progress)
    return [one.match if one.is_shown else None for one in placed]


def place_steps(
    steps: str | Sequence[str],
    video: StrPath,
    min_score: float,
    model: StrPath | Grounder | None,
    index_dir: StrPath | None,
    encoder: StrPath | None,
    runtime: str | None,
    on_progress: Callable[[Progress], None] | None,
) -> list[PlacedStep]:
    """As `align`, with the best guess for a step that is not shown. It is not public."""
    if isinstance(steps, str):
        parsed = parse_steps(steps)
        log.info("%s", parsed.summary)
        steps = parsed.steps
    check_steps(steps := list(steps))
    check_min_score(min_score)
    store, failures = Store(index_dir), _Failures(None)
    sources = _select(store, video, failures)
    if len(sources) > 1:
        raise InputError(f"{video} has {len(sources)} videos; name one")

    load = partial(load_encoder, encoder_for(model, encoder), runtime)
    pipeline, frame_encoder = load_pipeline(store, load, model), load()
    for number, step in enumerate(steps, 1):
        if not frame_encoder.reads_whole(step):
            log.warning("step %d is longer than the encoder reads, so only its beginning counts", number)
    videos = _opened(store, frame_encoder, sources, failures, on_progress)
    failures.settle(videos)
    return align_steps(videos[0], steps, pipeline, min_score)


def index(
    paths: StrPath | Iterable[StrPath],
    *,
    force: bool = False,
    quick: bool = False,
    speech: bool | Speech = False,
    ray: str | None = None,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[Indexed]:
    """Index videos and folders ahead of a search. `ray` is a cluster's address. Errors are treated as in `find`.

    A `quick` pass looks at a frame every eight seconds. A later call without it completes those videos.
    """
    if quick and force:
        raise InputError("a forced quick pass would replace complete tracks with poorer ones; leave out one of the two")
    if ray is not None:
        cluster.check_address(ray)
    store, failures = Store(index_dir), _Failures(on_error)
    if not (sources := _select(store, paths, failures)):
        return []
    model = load_encoder(encoder, runtime)
    model.prepare_for_search()
    library, new = Library(store, model, on_progress), set()
    how = Pass.AGAIN if force else Pass.QUICK if quick else Pass.FULL
    if ray is not None:
        work = partial(
            index, force=force, quick=quick, speech=speech, index_dir=store.folder, encoder=encoder, runtime=runtime
        )
        wanted = [one for one in sources if isinstance(one, Path) and (speech or library.is_new(one, how))]
        done = {one.video: one.is_new for one in _index_on(ray, work, wanted, failures.add, on_progress)}
        failed, new = set(wanted) - set(done), {path for path, is_new in done.items() if is_new}
        sources, force, speech = [one for one in sources if one not in failed], False, False
        how = Pass.QUICK if quick else Pass.FULL

    transcripts, videos = load_transcripts(store, speech, on_progress), []
    with closing(library.videos(sources, failures.add, how)) as opened:
        for video in opened:
            videos.append(video)
            try:
                if speech:
                    transcripts.of(video, rebuild=force)
            except VideoError as error:
                (on_error or log.warning)(error)
    failures.settle(videos)
    load_pipeline(store, lambda: model).prepare(videos)
    return [Indexed(video.path, video.duration, video.is_new or video.path in new, video.is_quick) for video in videos]


def _index_on(
    address: str,
    work: Callable[[Path], list[Indexed]],
    paths: Sequence[Path],
    on_error: Callable[[VideoError], None],
    on_progress: Callable[[Progress], None] | None,
) -> Iterator[Indexed]:
    jobs, began = {str(path): path for path in paths}, time.monotonic()
    for number, (_, result) in enumerate(cluster.spread(address, lambda: work, jobs), 1):
        if isinstance(result, VideoError):
            on_error(result)
            continue
        (video,) = result
        if on_progress:
            left = (time.monotonic() - began) * (len(jobs) - number) / number
            on_progress(Progress(video.video, number, len(jobs), video.duration, video.duration, seconds_left=left))
        yield video


def _image_pipeline(picture: Path, store: Store, encoder: Encoder) -> Pipeline:
    from whenabouts.media.images import read_image  # loads PyAV

    (vector,) = encoder.encode_frames([read_image(picture, encoder.frame_format.side, encoder.frame_format.crop_from)])
    default = PictureEvidence(lambda: encoder, store.catalog)
    return Pipeline(ImageEvidence(vector, default), default=default)


def _log(results: Results) -> None:
    for note in results.notes:
        log.warning("%s", note)
    if guess := results.best_guess:
        advice = "--min-score 0 shows it"
        log.info("Nothing found. The best guess scores %.2f, under %.2f; %s.", guess.score, results.min_score, advice)


class _Failures:
    """Videos that could not be read: handed on at once, or else held until it is known whether any could."""

    def __init__(self, on_error: Callable[[VideoError], None] | None) -> None:
        self._held: list[VideoError] = []
        self.add = on_error or self._held.append

    def raise_held(self) -> None:
        if self._held:
            kind = LeftOutError if any(isinstance(one, LeftOutError) for one in self._held) else VideoError
            raise kind("\n".join(map(str, self._held))) from self._held[0]

    def settle(self, read: Sequence[object]) -> None:
        if not read:
            self.raise_held()
        for error in self._held:
            log.warning("%s", error)


def _sources(store: Store, paths: StrPath | Iterable[StrPath] | None, failures: _Failures) -> list[Source] | None:
    """None for all that is indexed."""
    if paths is None and store.is_empty():
        raise InputError(f"nothing is indexed in {store.folder} yet; name a video or a folder")
    return None if paths is None else _select(store, paths, failures)


def _opened(
    store: Store,
    encoder: Encoder,
    sources: list[Source] | None,
    failures: _Failures,
    on_progress: Callable[[Progress], None] | None,
    how: Pass = Pass.FULL,
) -> list[IndexedVideo]:
    library = Library(store, encoder, on_progress, may_be_read_only=True)
    return list(library.videos(library.everything() if sources is None else sources, failures.add, how))


def _select(store: Store, paths: StrPath | Iterable[StrPath], failures: _Failures) -> list[Source]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    sources = select(store, (Path(os.path.expanduser(path)) for path in listed), failures.add)  # noqa: PTH111
    if not sources:
        failures.raise_held()
    return sources
