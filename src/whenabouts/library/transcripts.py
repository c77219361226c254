"""Gives the transcripts of videos, making those that are missing if asked to."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached

from whenabouts.core.errors import InputError, StorageError, VideoError
from whenabouts.core.files import fingerprint
from whenabouts.core.protocols import HasFile, TextEncoder, Video
from whenabouts.core.types import Floats, Line
from whenabouts.library import track_file, transcript_file
from whenabouts.library.catalog import stamp_of
from whenabouts.library.library import IndexedVideo, Progress
from whenabouts.library.store import Store
from whenabouts.library.transcript_file import Transcript, read_transcript, read_vectors, write_transcript
from whenabouts.speech import DEFAULT_SENTENCE_MODEL, Speech
from whenabouts.speech.sentences import sentences, tidy

if TYPE_CHECKING:
    from whenabouts.speech.whisper import Whisper

log = logging.getLogger(__name__)

_REMEMBERED_LINES = 100_000  # about eleven hours of words; more would slow the garbage collector


class Transcripts:
    def __init__(
        self,
        store: Store,
        load_encoder: Callable[[str], TextEncoder],
        speech: Speech | None,
        on_progress: Callable[[Progress], None] | None = None,
        may_be_read_only: bool = False,
    ) -> None:
        """With no `speech`, only what is stored is used. So it is with `may_be_read_only`, if the index is that."""
        self._may_be_read_only, self._unwritten = may_be_read_only, set[Path]()
        self._store, self.load_encoder, self._speech, self._on_progress = store, load_encoder, speech, on_progress
        self._folder = store.folder / "tracks"
        known = LRUCache[object, Transcript | None](_REMEMBERED_LINES, lambda one: len(one.lines) + 1 if one else 1)
        self._read = cached(known, lock=Lock())(lambda file, stamp: read_transcript(file))

    def names(self, videos: Sequence[IndexedVideo]) -> list[str]:
        """Of their transcripts' files, which need not exist. Those that were asked for are made."""
        for video in videos if self._speech else ():
            with suppress(VideoError):  # grounding it reports that
                self.of(video)
        return [f"{video.id}-{transcript_file.NAME}{track_file.SUFFIX}" for video in videos]

    def stamps(self, names: Sequence[str]) -> dict[str, str]:
        """Of those that exist."""
        folder, present = f"{self._folder}{os.sep}", set(self._store.names_in("tracks"))
        return {name: stamp for name in names if name in present and (stamp := stamp_of(folder + name))}

    def of(self, video: Video, rebuild: bool = False) -> Transcript | None:
        if not isinstance(video, HasFile):
            return None
        path, indexed = video.path, video if isinstance(video, IndexedVideo) else None
        file = self._store.track_path(indexed.record if indexed else self._store.look_at(path), transcript_file.NAME)
        stored = self.read(file.name)
        if not self._speech or (indexed and indexed.offline) or file in self._unwritten:
            return stored
        sidecar, lines = self._sidecar(path)
        source = fingerprint(sidecar) if sidecar else f"{self._speech.whisper_name} {self._speech.language or 'auto'}"
        # What was made with a chosen size or language stays until another is chosen.
        is_as_good = stored and not sidecar and " " in stored.source and self._speech == Speech()
        if stored and not rebuild and (stored.source == source or is_as_good):
            return stored
        try:
            self._store.check_writable()
        except StorageError as error:
            if not self._may_be_read_only:
                raise
            log.warning("%s: not transcribed%s: %s", path, " anew" * bool(stored), error)
            self._unwritten.add(file)
            return stored
        write_transcript(
            file, self._transcript(tidy(lines or self._listen(path, video.duration), video.duration), source)
        )
        return self.read(file.name)

    def read(self, name: str) -> Transcript | None:
        """A stored one, by its file's name."""
        file = self._folder / name
        if not (stamp := stamp_of(file)):
            return None
        if not (transcript := self._read(file, stamp)) and not self._speech:
            log.warning("%s is damaged; --speech makes it again", file)
        return transcript

    def vectors(self, name: str) -> Floats | None:
        return read_vectors(self._folder / name)

    def _sidecar(self, video: Path) -> tuple[Path | None, list[Line]]:
        from whenabouts.speech.sidecars import find_sidecar, read_sidecar

        assert self._speech
        try:
            sidecar = find_sidecar(video, self._speech.language)
            return sidecar, read_sidecar(sidecar) if sidecar else []
        except (InputError, OSError) as error:
            log.warning("%s; those subtitles are not used", error)
            return None, []

    def _listen(self, video: Path, duration: float) -> list[Line]:
        from whenabouts.media.probe import probe
        from whenabouts.media.subtitles import read_embedded

        def report(seconds: float) -> None:
            if self._on_progress:
                self._on_progress(Progress(video, 1, 1, seconds, duration, is_speech=True))

        assert self._speech
        if (lines := read_embedded(video, self._speech.language)) or not probe(video).channels:
            return lines
        report(0)
        return self._whisper.transcribe(video, report)

    def _transcript(self, lines: list[Line], source: str) -> Transcript:
        model = os.environ.get("WHENABOUTS_SENTENCE_MODEL") or DEFAULT_SENTENCE_MODEL
        model = str(Path(model).resolve()) if Path(model).is_dir() else model
        grouped = list(sentences(lines))
        texts = [" ".join(lines[at].text for at in one) for one in grouped]
        vectors = self.load_encoder(model).encode_text(texts) if texts else np.zeros((0, 1), np.float32)
        return Transcript(lines, grouped, vectors, source, model)

    @cached_property
    def _whisper(self) -> "Whisper":
        from whenabouts.speech.whisper import Whisper  # loads PyTorch

        assert self._speech
        return Whisper(self._speech.whisper_name, self._speech.language)
