"""Following folders, with no page."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from whenabouts.api.indexing import index
from whenabouts.api.searching import default_top, find
from whenabouts.api.videos import as_paths
from whenabouts.core.errors import VideoError
from whenabouts.core.files import body_hash
from whenabouts.core.sorting import Sort, parse_sort, sort_matches
from whenabouts.core.types import Match, Span
from whenabouts.export.parts import by_file
from whenabouts.indexing.folder_watcher import FileState, FolderWatcher
from whenabouts.loading import StrPath, encoder_for
from whenabouts.media.discovery.video_files import walk
from whenabouts.query.dates import read_period

log = logging.getLogger(__name__)

_FOR_INDEXING = "index_dir", "runtime", "on_progress"


def watch_videos(paths: StrPath | Iterable[StrPath], *, stop: threading.Event | None = None) -> Iterator[list[Path]]:
    """The videos at `paths`, and then those that are new or changed, once they are no longer being written.

    It goes on until `stop` is set. The first list may be empty.
    """
    named = as_paths(paths)
    if missing := [path for path in named if not os.path.exists(path)]:  # noqa: PTH110 (never raises)
        raise VideoError(f"{missing[0]}: no such file or folder")

    def videos() -> list[Path]:
        folders = (walk(path, log.warning) if os.path.isdir(path) else [path] for path in named)  # noqa: PTH112
        return list(chain.from_iterable(folders))

    watcher, given = FolderWatcher(named, videos), dict[Path, FileState]()
    for number, files in enumerate(chain([watcher.look()], watcher.follow(stop or threading.Event()))):
        ready = {
            one.source: one.state for one in files if isinstance(one.source, Path) and one.state and one.is_settled
        }
        if (new := [path for path, state in ready.items() if given.get(path) != state]) or not number:
            yield new
        there = {one.source for one in files}
        given = {path: state for path, state in (given | ready).items() if path in there}


def watch(
    query: str | os.PathLike[str],
    paths: StrPath | Iterable[StrPath],
    *,
    top: int | None = None,
    sort: str = "score",
    stop: threading.Event | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> Iterator[Match]:
    """The matches that `find` gives now, and then each new one as its video arrives. `options` are those of `find`.

    `top` and `sort` are for the videos that are there at the start. It goes on until `stop` is set.
    """
    order, report, told, videos = parse_sort(sort), on_error or log.warning, _ToldMatches(), set[Path]()
    top = default_top(query, options.get("literal", False)) if top is None else top
    find(query, [], top=top, **options)  # so that a bad option is refused before any video arrives
    period = read_period(options.get("since"), options.get("until"))
    options["since"], options["until"] = period  # "an hour ago" must not move on
    indexing: dict[str, Any] = {name: options.get(name) for name in _FOR_INDEXING}
    encoder = encoder_for(options.get("model"), options.get("encoder"))
    for number, arrived in enumerate(watch_videos(paths := as_paths(paths), stop=stop)):
        if new := [one.video for one in index(arrived, within=paths, encoder=encoder, on_error=report, **indexing)]:
            videos = set(filter(os.path.isfile, videos.difference(arrived).union(new)))
            told.look_at(new)
            found = told.untold(find(query, sorted(videos), only=new, top=sys.maxsize, on_error=report, **options))
            yield from sort_matches(found, Sort.TIME) if number else sort_matches(found[:top], order)


@dataclass
class _Told:
    size: int
    hash: str
    spans: dict[int, list[Span]] = field(default_factory=dict)  # by the picture stream


class _ToldMatches:
    """No match is told twice, though its file grows, is renamed or copied, or the next file goes on with it."""

    def __init__(self) -> None:
        self._files: dict[Path, _Told] = {}

    def look_at(self, videos: Iterable[Path]) -> None:
        gone = {(told.size, told.hash): path for path, told in self._files.items() if not path.exists()}
        for path in videos:
            with suppress(OSError):  # the search reports it
                now = _Told(size := path.stat().st_size, body_hash(path, size))
                if (old := self._files.get(path)) and old.size <= size and body_hash(path, old.size) == old.hash:
                    now.spans = old.spans
                elif old_path := gone.pop((size, now.hash), None):
                    now.spans = self._files.pop(old_path).spans
                self._files[path] = now

    def untold(self, matches: Iterable[Match]) -> list[Match]:
        new = []
        for match in matches:
            places = [
                (file, one) for one in by_file([match]) for file in (one.video, *one.copies) if file in self._files
            ]
            parts = [(self._files[file].spans.setdefault(one.stream, []), one.span) for file, one in places]
            if not any(old == span or old.overlap(span) for spans, span in parts for old in spans):
                new.append(match)
            for spans, span in parts:
                spans.append(span)
        return new
