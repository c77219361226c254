"""Following folders, with no page."""

import json
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from whenabouts.alerts.addresses import Address
from whenabouts.alerts.ledger import Ledger, name_of
from whenabouts.alerts.outbox import Outbox
from whenabouts.api.indexing import index
from whenabouts.api.searching import activity, ask, find
from whenabouts.api.videos import as_paths
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.examples import Examples, NamedThing
from whenabouts.core.files import short_hash, writing_to
from whenabouts.core.sorting import Sort, parse_sort, sort_matches
from whenabouts.core.types import SEEN, Match
from whenabouts.indexing.folder_watcher import FileState, FolderWatcher
from whenabouts.loading import StrPath, encoder_for
from whenabouts.media.discovery.video_files import walk
from whenabouts.query.dates import read_period
from whenabouts.query.names import parse_with_names
from whenabouts.query.parsing import parse_query
from whenabouts.query.questions.question import Ask, Footage
from whenabouts.search.answers.asking import usual_top
from whenabouts.search.pipeline import ALL
from whenabouts.store.captures import unindexed_capture
from whenabouts.store.names import Names
from whenabouts.store.store import Store

log = logging.getLogger(__name__)

_FOR_INDEXING = "index_dir", "runtime", "on_progress"
_NARROWING = "since", "until", "camera", "region", "without", "sources", "literal", "like", "unlike"


def watch_videos(
    paths: StrPath | Iterable[StrPath], *, photos: bool | None = None, stop: threading.Event | None = None
) -> Iterator[list[Path]]:
    """The videos at `paths`, and then those that are new or changed, once they are no longer being written.

    It goes on until `stop` is set. The first list may be empty. With `photos`, those count as videos.
    """
    named = as_paths(paths)
    _videos_at(named, photos)
    watcher, given = FolderWatcher(named, partial(_walked, named, photos)), dict[Path, FileState]()
    for number, files in enumerate(chain([watcher.look()], watcher.follow(stop or threading.Event()))):
        ready = {
            one.source: one.state for one in files if isinstance(one.source, Path) and one.state and one.is_settled
        }
        if (new := [path for path, state in ready.items() if given.get(path) != state]) or not number:
            yield new
        there = {one.source for one in files}
        given = {path: state for path, state in (given | ready).items() if path in there}


def _videos_at(named: Sequence[Path], photos: bool | None) -> list[Path]:
    if missing := [path for path in named if not os.path.exists(path)]:  # noqa: PTH110 (never raises)
        raise VideoError(f"{missing[0]}: no such file or folder")
    return _walked(named, photos)


def _walked(named: Sequence[Path], photos: bool | None) -> list[Path]:
    takes_photo = (lambda photo: True) if photos else None
    folders = (walk(path, log.warning, takes_photo) if os.path.isdir(path) else [path] for path in named)  # noqa: PTH112
    return list(chain.from_iterable(folders))


def watch(
    query: str | os.PathLike[str] | None,
    paths: StrPath | Iterable[StrPath],
    *,
    top: int | None = None,
    sort: str = "score",
    notify: str | Sequence[str] = (),
    stop: threading.Event | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> Iterator[Match]:
    """The matches that `find` gives now, and then each new one as its video arrives. `options` are those of `find`.

    `top` and `sort` are for the videos that are there at the start. It goes on until `stop` is set.
    Each new match is also sent to the addresses in `notify`. A later call then goes on where this one ended.
    """
    order, report, paths, videos = parse_sort(sort), on_error or log.warning, as_paths(paths), set[Path]()
    find(query, [], top=top, **options)  # so that a bad option is refused before any video arrives
    _check_watchable(query, options)
    addresses = list(map(Address, [notify] if isinstance(notify, str) else notify))
    indexing: dict[str, Any] = {name: options.get(name) for name in _FOR_INDEXING}
    encoder = encoder_for(options.get("model"), options.get("encoder"))
    there = _videos_at(paths, photos := options.get("photos"))
    with _opened(query, paths, options, addresses) as (ledger, outbox):
        state = ledger.state
        if ledger.is_new:  # "an hour ago" must not move on
            state.since, state.until = read_period(options.get("since"), options.get("until"))
            state.earlier = {name_of(one): one.stat().st_size for one in there if one.is_file()}
            ledger.save()
        search = _Search(query, options | {"since": state.since, "until": state.until, "on_error": report})
        for arrived in watch_videos(paths, photos=photos, stop=stop):
            indexed = [one.video for one in index(arrived, within=paths, encoder=encoder, on_error=report, **indexing)]
            videos = set(filter(os.path.isfile, videos.difference(arrived).union(indexed)))
            new = [one for one in indexed if not ledger.has_searched(one)]
            earlier = set(filter(ledger.was_there, new))
            old, (fresh, visits) = search.among(videos, earlier), search.arrivals(videos, set(new) - earlier)
            with ledger.lock:
                ledger.look_at(new)
                old, fresh = ledger.untold(old), ledger.untold(sort_matches(fresh, Sort.TIME), visits if outbox else ())
                state.unsent += map(outbox.prepare, fresh) if outbox else ()
                ledger.save()
            if outbox:
                outbox.wake()
            yield from (*sort_matches(old[: top or search.usual_top], order), *fresh)


class _Search:
    def __init__(self, query: str | os.PathLike[str] | None, options: dict[str, Any]) -> None:
        self._query, self._options = query, options
        self.usual_top = usual_top(parse_query(str(query), options.get("literal", False) or not isinstance(query, str)))

    def among(self, videos: set[Path], only: set[Path], **changes: Any) -> list[Match]:
        options = self._options | changes
        return [*ask(self._query, sorted(videos), only=only, top=ALL, **options).matches] if only else []

    def arrivals(self, videos: set[Path], new: set[Path]) -> tuple[list[Match], list[Match]]:
        """The matches, and the visits around them. A video with no date counts as recorded when it arrives."""
        since, until, now = self._options["since"], self._options["until"], datetime.now().astimezone()
        undated = (
            {one for one in new if not ((read := unindexed_capture(one)) and read[0].start)}
            if since or until
            else set()
        )
        found = self.among(videos, new - undated)
        if (since or now) <= now <= (until or now):
            found += self.among(videos, undated, since=None, until=None)
        if not any(one.paths for one in found):
            return found, []
        plain: dict[str, Any] = {
            name: self._options.get(name) for name in ("index_dir", "encoder", "runtime", "on_error")
        }
        return found, activity(sorted(videos), only=new, sources=SEEN, **plain)


@contextmanager
def _opened(
    query: object, paths: Sequence[Path], options: dict[str, Any], addresses: Sequence[Address]
) -> Iterator[tuple[Ledger, Outbox | None]]:
    if not addresses:
        yield Ledger(), None
        return
    # The addresses are no part of it, so that what could not be sent to a mistyped one goes to the right one.
    narrowing = {name: str(options[name]) for name in _NARROWING if options.get(name)}
    name = short_hash(json.dumps([str(query), sorted(str(one.resolve()) for one in paths), narrowing]))
    folder = Store(options.get("index_dir")).folder / "alerts" / name
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock", thread_local=False).acquire(timeout=0)
    except Timeout:
        raise InputError("another watch is sending these very alerts; give all the addresses to one") from None
    with lock, Outbox(ledger := Ledger(folder / "ledger.json"), folder, addresses) as outbox:
        if ledger.is_new:
            log.info("Alerts are sent for the videos that arrive from now on.")
        yield ledger, outbox


def _check_watchable(query: object, options: dict[str, Any]) -> None:
    if not isinstance(query, str):
        return
    literal, names = options.get("literal", False), Names(Store(options.get("index_dir")).folder).all()
    things = [NamedThing(one.name, one.sort, Examples()) for one in names]
    question = parse_with_names(query, things, literal, Footage(has_dates=True)).question
    of_cameras = parse_with_names(query, things, literal, Footage(has_dates=True, is_all_fixed=True)).question
    for part in (one for one in of_cameras.unanswered if one.narrows):
        raise InputError(f'cannot watch for "{part.words}": {part.reason}')
    if question.pick or question.ask in (Ask.BUSIEST, Ask.QUIETEST):
        raise InputError(f"cannot watch for the {question.pick or question.ask}, since the videos never end")
