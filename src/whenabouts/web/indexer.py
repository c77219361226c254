"""The thread that indexes a server's videos."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from whenabouts.core.errors import VideoError, WhenaboutsError
from whenabouts.core.progress import Progress
from whenabouts.core.types import SEEN
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing import folder_watcher
from whenabouts.indexing.job import Pass
from whenabouts.indexing.library import Library
from whenabouts.loading import load_pipeline
from whenabouts.sources.registry import Options, open_sources, source_named
from whenabouts.sources.source import Source
from whenabouts.store.store import Record, Store
from whenabouts.web.entries import Entry

log = logging.getLogger(__name__)

_TURN_SECONDS = 30.0  # of a full pass, before it makes way for a new video


class _InterruptedError(Exception):
    pass


class Indexer:
    def __init__(
        self,
        entries: Callable[[], Sequence[Entry]],
        on_other_cameras: Callable[[Entry], None],
        store: Store,
        encoder: Encoder,
        options: Options,
    ) -> None:
        self._entries, self._pipeline = entries, load_pipeline(store, lambda: encoder)
        self._on_other_cameras = on_other_cameras
        self._library = Library(store, encoder, self._report, may_be_read_only=True)
        self._sources = [one for one in open_sources(store, options, self._report) if one.asked]
        self.seconds_left: float | None = None  # of the pass that is under way
        self._current: Entry | None = None
        self._began = 0.0
        self._has_news, self._is_stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._has_news.set()

    def stop(self) -> None:
        self._is_stopping = True
        self.wake()
        self._thread.join(timeout=10)

    def _run(self) -> None:
        self._library.expect(len(self._entries()))
        with suppress(_InterruptedError, WhenaboutsError):  # a search prepares too, and reports it
            self._open_all(list(filter(self._is_known, self._unopened())), Pass.QUICK)
            self._pipeline.prepare([entry.video for entry in self._entries() if entry.video])
        gc.freeze()  # what is known of a large library stays, and each full collection would go through it again
        while not self._is_stopping:
            self._has_news.clear()
            with suppress(_InterruptedError):
                self._catch_up()
            self.seconds_left = None
            self._has_news.wait(timeout=0 if self._is_stopping else None)

    def _catch_up(self) -> None:
        """A quick pass comes first, and the other sources last, so that searches can begin soon."""
        self._open_all(sorted(self._unopened(), key=lambda entry: not self._is_known(entry)), Pass.QUICK)
        is_about_to_come = any(entry.is_copying for entry in self._entries())
        if is_about_to_come and self._has_news.wait(folder_watcher.SETTLE_SECONDS + 1):
            return
        self._open_all([entry for entry in self._entries() if entry.state == "waiting" and entry.video], Pass.FULL)
        for source in self._sources:
            lacking = [entry for entry in self._entries() if entry.state == "ready" and source.name not in entry.done]
            self._each(lacking, partial(self._index_source, source))

    def _unopened(self) -> list[Entry]:
        return [one for one in self._entries() if one.state == "waiting" and not (one.video or one.is_copying)]

    def _is_known(self, entry: Entry) -> bool:
        return isinstance(entry.source, Record) or not self._library.is_new(entry.path, Pass.QUICK)

    def _each(self, entries: Sequence[Entry], work: Callable[[int, Entry], None]) -> None:
        for at, entry in enumerate(entries):
            # New videos come before more work on one that can be searched, but never stop that work altogether.
            if self._is_stopping or (at and entry.video and self._has_news.is_set()):
                raise _InterruptedError
            try:
                if not entry.is_dropped:
                    self._current, self._began = entry, time.monotonic()
                    work(at, entry)
            except _InterruptedError:
                raise
            except Exception as error:  # or the rest would wait for ever
                if entry.is_current():
                    log.warning("%s", error, exc_info=not isinstance(error, WhenaboutsError))
                entry.error, entry.state = str(error), "ready" if entry.video else "failed"

    def _open_all(self, entries: Sequence[Entry], how: Pass) -> None:
        def open_one(at: int, entry: Entry) -> None:
            video = self._library.open(job, at)
            if video.record.path != str(entry.path):
                raise VideoError(f"{entry.path}: it has become a link")
            entry.video = video
            if video.other_cameras:  # before it counts as ready, so that no search is taken for complete without them
                self._on_other_cameras(entry)
            entry.state, entry.progress = ("waiting", 0.0) if video.is_quick and not video.offline else ("ready", 1.0)

        with self._library.job([entry.source for entry in entries], how) as job:
            self._each(entries, open_one)

    def _index_source(self, source: Source, at: int, entry: Entry) -> None:
        assert entry.video
        entry.done.add(source.name)
        entry.state, entry.progress = source.state, 0.0
        source.index(entry.video)
        entry.state, entry.progress = "ready", 1.0

    def _report(self, progress: Progress) -> None:
        if threading.current_thread() is not self._thread or not (entry := self._current):
            return  # a search is mending a damaged track
        if self._is_stopping or entry.is_dropped:
            raise _InterruptedError
        has_had_its_turn = entry.video and time.monotonic() - self._began > _TURN_SECONDS
        if has_had_its_turn and self._has_news.is_set() and progress.source == SEEN:
            entry.state, entry.progress = "waiting", 0.0  # it goes on from its checkpoint
            raise _InterruptedError
        self.seconds_left = progress.seconds_left
        entry.state = source.state if (source := source_named(progress.source)) else "indexing"
        entry.progress = min(progress.seconds / progress.duration, 1.0) if progress.duration else 0.0
