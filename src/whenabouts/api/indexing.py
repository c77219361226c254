"""Indexing ahead of a search."""

import logging
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from whenabouts.api.videos import Failures, as_paths, selected
from whenabouts.core import cluster
from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.progress import Progress
from whenabouts.indexing.job import Pass
from whenabouts.indexing.library import Library
from whenabouts.loading import StrPath, load_encoder, load_pipeline
from whenabouts.sources.registry import check_options, open_sources
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store
from whenabouts.store.upkeep import tidy

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Indexed:
    """A video that is in the index. `is_new` tells whether this call put it there."""

    video: Path
    duration: float
    is_new: bool
    is_quick: bool = False  # only a quick pass was made over it so far


def index(
    paths: StrPath | Iterable[StrPath],
    *,
    force: bool = False,
    quick: bool = False,
    photos: bool | None = None,
    ray: str | None = None,
    within: StrPath | Iterable[StrPath] = (),
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> list[Indexed]:
    """Index videos and folders ahead of a search, and give those that the index now has.

    Errors, `photos`, and the `options` for speech, text and sounds, are as in `find`.

    `ray` is a cluster's address.
    A `quick` pass looks at a frame every eight seconds. A later call without it completes those videos.
    What was deleted from a folder is forgotten. If `paths` are files, `within` names the folders that they came from.
    """
    check_options(options)
    if quick and force:
        raise InputError("a forced quick pass would replace complete tracks with poorer ones; leave out one of the two")
    if ray is not None:
        cluster.check_address(ray)
    store, failures = Store(index_dir), Failures(on_error)
    paths = as_paths(paths)
    for folder in (folders := list(filter(os.path.isdir, [*paths, *as_paths(within)]))):
        store.note_named(folder)
    tidy(store, folders)
    if not (sources := selected(store, paths, failures, photos)):
        return []
    model = load_encoder(encoder, runtime)
    model.prepare_for_search()
    library, new = Library(store, model, on_progress), set()
    how = Pass.AGAIN if force else Pass.QUICK if quick else Pass.FULL
    if ray is not None:
        work = partial(
            index,
            force=force,
            quick=quick,
            within=folders,
            index_dir=store.folder,
            encoder=encoder,
            runtime=runtime,
            **options,
        )
        has_more = any(options.values())
        wanted = [one for one in sources if isinstance(one, Path) and (has_more or library.is_new(one, how))]
        done = {one.video: one.is_new for one in _index_on(ray, work, wanted, failures.add, on_progress)}
        failed, new = set(wanted) - set(done), {path for path, is_new in done.items() if is_new}
        sources, force, options = [one for one in sources if one not in failed], False, {}
        how = Pass.QUICK if quick else Pass.FULL

    others, videos = [one for one in open_sources(store, options, on_progress) if one.asked], []
    with closing(library.videos(sources, failures.add, how)) as opened:
        for video in opened:
            videos.append(video)
            try:
                for other in others:
                    other.index(video, rebuild=force)
            except VideoError as error:
                (on_error or log.warning)(error)
    failures.settle(videos)
    load_pipeline(store, lambda: model).prepare(videos)
    return _by_file(videos, new)


def _by_file(videos: Sequence[IndexedVideo], new: Collection[Path]) -> list[Indexed]:
    """A file that holds several cameras comes once."""
    files: dict[Path, list[IndexedVideo]] = {}
    for video in videos:
        files.setdefault(file_of(video.path), []).append(video)
    return [
        Indexed(file, own[0].duration, file in new or any(one.is_new for one in own), any(one.is_quick for one in own))
        for file, own in files.items()
    ]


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
