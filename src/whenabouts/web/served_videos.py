"""The videos that the server was given, and the thread that indexes them."""

import gc
import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from whenabouts.core.errors import InputError, WhenaboutsError
from whenabouts.core.files import short_hash
from whenabouts.core.types import Span
from whenabouts.encoders.encoder import Encoder
from whenabouts.library.job import Pass
from whenabouts.library.library import IndexedVideo, Library, Progress
from whenabouts.library.screen_texts import ScreenTexts
from whenabouts.library.selection import Source
from whenabouts.library.store import Record, Store
from whenabouts.library.transcripts import Transcripts
from whenabouts.loading import load_pipeline, load_transcripts
from whenabouts.speech import Speech

log = logging.getLogger(__name__)

State = Literal["waiting", "indexing", "transcribing", "reading", "ready", "failed"]


class UnknownVideoError(InputError):
    pass


class _StoppedError(Exception):
    pass


@dataclass
class Entry:
    id: str  # of its path, so that a page's links outlive the server
    path: Path
    source: Source
    state: State = "waiting"
    progress: float = 0.0
    error: str | None = None
    video: IndexedVideo | None = None


class ServedVideos:
    def __init__(
        self,
        sources: Sequence[Source],
        store: Store,
        encoder: Encoder,
        speech: bool | Speech | None,
        ocr: bool | None = None,
    ) -> None:
        paths = {Path(one.path) if isinstance(one, Record) else one.resolve(): one for one in sources}
        self._by_path = {
            path: Entry(short_hash(str(path))[:12], path, one if isinstance(one, Record) else path)
            for path, one in paths.items()
        }
        self._by_id = {entry.id: entry for entry in self._by_path.values()}
        self._library = Library(store, encoder, self._report, may_be_read_only=True)
        self._pipeline = load_pipeline(store, lambda: encoder)
        self._transcripts = load_transcripts(store, speech, self._report) if speech else None
        self._texts = ScreenTexts(store, True, self._report) if ocr else None
        self.stored_transcripts, self.stored_texts = load_transcripts(store, None, None, True), ScreenTexts(store)
        self.seconds_left: float | None = None  # of the pass that is under way
        self._stopping, self._thread = threading.Event(), threading.Thread(target=self._index, daemon=True)

    @property
    def entries(self) -> list[Entry]:
        return list(self._by_id.values())

    @property
    def videos(self) -> list[IndexedVideo]:
        return [entry.video for entry in self.entries if entry.video]

    def id_of(self, path: Path) -> str | None:
        return entry.id if (entry := self._by_path.get(path)) else None

    def video(self, id_: str) -> IndexedVideo:
        if not (entry := self._by_id.get(id_)):
            raise UnknownVideoError("this server was not given that video")
        if not entry.video:
            raise InputError(entry.error or f"{entry.path.name} is not indexed yet")
        return entry.video

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(timeout=10)

    def _index(self) -> None:
        """What is indexed comes first, then a quick pass, and words last, so that searches can begin soon."""
        self._library.expect(len(self.entries))
        self._open_all([entry for entry in self.entries if self._is_known(entry)], Pass.QUICK)
        with suppress(WhenaboutsError):  # a search does the same, and reports it
            self._pipeline.prepare(self.videos)
        gc.freeze()  # what is known of a large library stays, and each full collection would go through it again
        self._open_all([entry for entry in self.entries if entry.state == "waiting" and not entry.video], Pass.QUICK)
        self._open_all([entry for entry in self.entries if entry.state == "waiting"], Pass.FULL)
        if self._transcripts:
            self._each(self.entries, partial(self._add_words, "transcribing", self._transcripts))
        if self._texts:
            self._each(self.entries, partial(self._add_words, "reading", self._texts))

    def _each(self, entries: Sequence[Entry], work: Callable[[int, Entry], None]) -> None:
        for at, entry in enumerate(entries):
            try:
                if entry.state != "failed" and not self._stopping.is_set():
                    work(at, entry)
            except _StoppedError:
                return
            except Exception as error:  # or the rest would wait for ever
                log.warning("%s", error, exc_info=not isinstance(error, WhenaboutsError))
                entry.error, entry.state = str(error), "ready" if entry.video else "failed"
        self.seconds_left = None

    def _is_known(self, entry: Entry) -> bool:
        return isinstance(entry.source, Record) or not self._library.is_new(entry.path, Pass.QUICK)

    def _open_all(self, entries: Sequence[Entry], how: Pass) -> None:
        def open_one(at: int, entry: Entry) -> None:
            video = entry.video = self._library.open(job, at)
            entry.state, entry.progress = ("waiting", 0.0) if video.is_quick and not video.offline else ("ready", 1.0)

        with self._library.job([entry.source for entry in entries], how) as job:
            self._each(entries, open_one)

    def _add_words(self, state: State, words: Transcripts | ScreenTexts, at: int, entry: Entry) -> None:
        assert entry.video
        entry.state, entry.progress = state, 0.0
        words.of(entry.video)
        entry.state, entry.progress = "ready", 1.0

    def _report(self, progress: Progress) -> None:
        if self._stopping.is_set():
            raise _StoppedError
        entry, self.seconds_left = self._by_path[progress.video], progress.seconds_left
        entry.state = "transcribing" if progress.is_speech else "reading" if progress.is_text else "indexing"
        entry.progress = min(progress.seconds / progress.duration, 1.0) if progress.duration else 0.0


def inside(span: Span, video: IndexedVideo) -> Span:
    if span.start >= video.duration:
        raise InputError(f"{span.start:g} s is past the end of {video.path.name}")
    return Span(span.start, min(span.end, video.duration))
