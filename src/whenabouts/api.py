"""The public functions. docs/python.md is their manual."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.types import Match
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE
from whenabouts.grounding.search import search
from whenabouts.grounding.similarity import SimilarityGrounder
from whenabouts.library.library import IndexedVideo, Library, Progress
from whenabouts.library.selection import Source, select
from whenabouts.library.store import Store
from whenabouts.loading import load_encoder

log = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]

DEFAULT_TOP = 10
MAX_QUERY_CHARACTERS = 2000  # far past any encoder's token limit, and checked before a model is loaded


@dataclass(frozen=True)
class Indexed:
    """A video that is in the index. `is_new` tells whether this call put it there."""

    video: Path
    duration: float
    is_new: bool


def find(
    query: str,
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    top: int = DEFAULT_TOP,
    min_score: float = DEFAULT_MIN_SCORE,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[Match]:
    """When `query` happens in the videos and folders at `paths`, best first. New videos are indexed.

    With no paths, everything indexed is searched. A video that cannot be read is passed to `on_error`.
    Without that it is logged, or raised if no video could be read.
    """
    check_search(query, top, min_score)
    store, failures = Store(index_dir), _Failures(on_error)
    if paths is None and not any(store.records()):
        raise InputError(f"nothing is indexed in {store.folder} yet; name a video or a folder")
    sources = None if paths is None else _select(store, paths, failures)
    if sources == []:
        return []

    model = load_encoder(encoder, runtime)
    model.check_length(query)
    library = Library(store, model, on_progress)
    videos = library.videos(library.everything() if sources is None else sources, failures.add)
    return search(failures.settle(videos), query, SimilarityGrounder(model), top, min_score)


def index(
    paths: StrPath | Iterable[StrPath],
    *,
    force: bool = False,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[Indexed]:
    """Index videos and folders ahead of a search. Errors are treated as in `find`."""
    store, failures = Store(index_dir), _Failures(on_error)
    if not (sources := _select(store, paths, failures)):
        return []
    model = load_encoder(encoder, runtime)
    model.prepare_for_search()
    videos = Library(store, model, on_progress).videos(sources, failures.add, rebuild=force)
    return [Indexed(video.path, video.track().duration, video.is_new) for video in failures.settle(videos)]


def check_search(query: str, top: int, min_score: float) -> None:
    if not query.strip():
        raise InputError('the query is empty; describe what to look for, such as "a red car"')
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the query is too long: {len(query)} characters. Describe the event in one sentence")
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if not 0 <= min_score <= 1:
        raise InputError(f"the minimum score must be from 0 to 1, not {min_score}")


class _Failures:
    """Videos that could not be read: handed on at once, or else held until it is known whether any could."""

    def __init__(self, on_error: Callable[[VideoError], None] | None) -> None:
        self._held: list[VideoError] = []
        self.add = on_error or self._held.append

    def raise_held(self) -> None:
        if self._held:
            raise VideoError("\n".join(map(str, self._held))) from self._held[0]

    def settle(self, videos: Iterable[IndexedVideo]) -> Iterator[IndexedVideo]:
        any_read = False
        for video in videos:
            any_read = True
            yield video
        if not any_read:
            self.raise_held()
        for error in self._held:
            log.warning("%s", error)


def _select(store: Store, paths: StrPath | Iterable[StrPath], failures: _Failures) -> list[Source]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    sources = select(store, (Path(os.path.expanduser(path)) for path in listed), failures.add)  # noqa: PTH111
    if not sources:
        failures.raise_held()
    return sources
