"""Gives the transcripts of videos, making those that are missing if asked to."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.files import is_hash, writing_to
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Floats, Line
from whenabouts.core.wording import count
from whenabouts.encoders.sentence_model import load_sentence_model, sentence_model_name
from whenabouts.media.subtitles.sidecars import find_sidecars
from whenabouts.sources.speech import transcript_file
from whenabouts.sources.speech.choice import Speech
from whenabouts.sources.speech.sentences import inside, joined, sentences
from whenabouts.sources.speech.subtitle_files import SubtitleFiles, is_from_export
from whenabouts.sources.speech.transcript_file import (
    Choice,
    Transcript,
    read_transcript,
    read_vectors,
    write_transcript,
)
from whenabouts.store import track_file
from whenabouts.store.catalog import stamp_of
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Record, Store

if TYPE_CHECKING:
    from whenabouts.sources.speech.whisper import Whisper

log = logging.getLogger(__name__)

_REMEMBERED_LINES = 100_000  # about eleven hours of words; more would slow the garbage collector
_FEW_VIDEOS = 100  # among more, a transcript whose file has gone is noticed only when a search comes to it


class Transcripts:
    def __init__(
        self,
        store: Store,
        speech: Speech | None,
        on_progress: Callable[[Progress], None] | None = None,
        may_be_read_only: bool = False,
    ) -> None:
        """With no `speech`, only what is stored is used. So it is with `may_be_read_only`, if the index is that."""
        self._may_be_read_only, self._unwritten = may_be_read_only, set[Path]()
        self._store, self._speech, self._on_progress = store, speech, on_progress
        self._language = speech.language_code if speech else None
        self._folder = store.folder / "tracks"
        known = LRUCache[object, Transcript | None](_REMEMBERED_LINES, lambda one: len(one.lines) + 1 if one else 1)
        self._read = cached(known, lock=Lock())(lambda file, stamp: read_transcript(file))
        self._whisper = lru_cache(maxsize=1)(_load_whisper)

    def names(self, videos: Sequence[IndexedVideo]) -> list[str]:
        """Of their transcripts' files, which need not exist. They are made if asked for, and follow their subtitles."""
        names = [f"{video.id}-{transcript_file.NAME}{track_file.SUFFIX}" for video in videos]
        present, is_few = set(self._store.names_in("tracks")), len(videos) <= _FEW_VIDEOS
        for video, name in zip(videos, names, strict=True):
            if self._speech or (name in present and (is_few or self._has_newer_sidecar(video.path, name))):
                with suppress(VideoError):  # grounding it reports that
                    self.of(video)
        return names

    def stamps(self, names: Sequence[str]) -> dict[str, str]:
        """Of those that exist."""
        folder, present = f"{self._folder}{os.sep}", set(self._store.names_in("tracks"))
        return {name: stamp for name in names if name in present and (stamp := stamp_of(folder + name))}

    def of(self, video: Video, rebuild: bool = False) -> Transcript | None:
        if not isinstance(video, HasFile) or file_of(video.path) != video.path:  # a file's words are told once
            return None
        path, indexed = video.path, video if isinstance(video, IndexedVideo) else None
        record = indexed.record if indexed else self._store.look_at(path)
        stored = self.read((file := self._store.track_path(record, transcript_file.NAME)).name)
        follows_subtitles = stored and not _is_heard(stored)  # Whisper's work is never replaced unasked
        if not (self._speech or follows_subtitles) or (indexed and indexed.offline):
            return stored
        if not (files := SubtitleFiles.beside(path, self._store.served)):
            if stored:
                return stored
            files = SubtitleFiles([], {}, set(), set())
        language = self._language or (stored.choice.language if stored and stored.choice else None)
        if stored and is_hash(stored.source):  # it is from a file
            if files.bars(stored) and not self._speech:
                return None
            if files.bars(stored) or is_from_export(stored) or (files.lacks(stored) and self._lay_at(record, stored)):
                stored = None
        if file in self._unwritten:
            return stored
        if stored and not rebuild and self._is_current(stored, files.prints):
            if stored.beside and stored.source in files.prints.values() and not os.path.exists(stored.beside):  # noqa: PTH110
                with suppress(StorageError):  # they were moved together
                    write_transcript(file, replace(stored, beside=record.path))
            return stored
        try:
            self._store.check_writable()
        except StorageError as error:
            if not self._may_be_read_only:
                raise
            log.warning("%s: not transcribed%s: %s", path, " anew" * bool(stored), error)
            self._unwritten.add(file)
            return stored
        if made := self._make(path, video.duration, files, language, None if rebuild else stored):
            write_transcript(file, made)
        else:
            log.info("%s has no subtitles any more, and so no transcript; --speech makes one.", path)
            with writing_to(file):
                file.unlink(missing_ok=True)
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

    def _has_newer_sidecar(self, video: Path, name: str) -> bool:
        """Quicker than reading the transcript."""
        with suppress(OSError):
            changes = [max((stat := one.path.stat()).st_mtime, stat.st_ctime) for one in find_sidecars(video)]
            return bool(changes) and max(changes) >= (self._folder / name).stat().st_mtime
        return False

    def _lay_at(self, record: Record, stored: Transcript) -> bool:
        """Whether its file lay beside this video. One that was moved or copied without that keeps its words."""
        if stored.beside:
            return stored.beside == record.path
        with suppress(OSError):  # the file does not say
            if record.changed_ns < self._store.track_path(record, transcript_file.NAME).stat().st_mtime_ns:
                return {one.path for one in self._store.records() if one.fingerprint == record.fingerprint} <= {
                    record.path
                }
        return False

    def _is_current(self, stored: Transcript, prints: dict[str, str]) -> bool:
        """What was made with a chosen size or language stays until another is chosen."""
        if not stored.choice:
            is_unchanged = not prints or stored.source in prints.values()
            return self._is_heard_as_asked(stored) and not prints if self._speech else is_unchanged
        if not prints.items() <= stored.choice.sidecars.items():
            return False
        if self._language and self._language != stored.choice.language:
            return False
        return not _is_heard(stored) or self._is_heard_as_asked(stored)

    def _is_heard_as_asked(self, stored: Transcript) -> bool:
        if not self._speech:
            return True
        if not stored.choice and not stored.lines:  # such a transcript may have lost its words
            return False
        return stored.source == _source(self._speech) or self._speech == Speech()

    def _make(
        self, video: Path, duration: float, files: SubtitleFiles, language: str | None, stored: Transcript | None
    ) -> Transcript | None:
        from whenabouts.sources.speech.subtitle_choice import read_subtitles  # loads PyAV

        for name in sorted(files.leading_out):
            log.warning("%s is not used, since it leads out of the folders that were given", video.with_name(name))
        lines, file = read_subtitles(video, files.usable, language)
        choice = Choice(files.prints, language)
        is_own_copy = stored and _is_heard(stored) and _letters(lines) == _letters(stored.lines)  # we exported it
        if lines and not is_own_copy:
            if late := sum(line.span.start >= duration for line in lines):
                log.warning("%s: left out %s after the video's end", file or video, count(late, "subtitle"))
            made = self._transcript(inside(lines, duration), files.prints[file.name] if file else "embedded", choice)
            return replace(made, beside=os.path.realpath(video) if file else None)
        if stored and (not self._speech or (_is_heard(stored) and self._is_heard_as_asked(stored))):
            return replace(stored, choice=choice)
        if not self._speech:
            return None
        return self._transcript(
            inside(self._listen(video, duration, language), duration), _source(self._speech), choice
        )

    def _listen(self, video: Path, duration: float, language: str | None) -> list[Line]:
        from whenabouts.sources.speech.transcribing import transcribe_sound

        def report(seconds: float) -> None:
            if self._on_progress:
                self._on_progress(Progress(video, 1, 1, seconds, duration, "said"))

        assert self._speech
        return transcribe_sound(video, language, partial(self._whisper, self._speech.whisper_name, language), report)

    def _transcript(self, lines: list[Line], source: str, choice: Choice) -> Transcript:
        model, grouped = sentence_model_name(), list(sentences(lines))
        texts = [joined(lines, one).text for one in grouped]
        vectors = load_sentence_model(model).encode_text(texts) if texts else np.zeros((0, 1), np.float32)
        return Transcript(lines, grouped, vectors, source, model, choice)


def _load_whisper(name: str, language: str | None) -> "Whisper":
    from whenabouts.sources.speech.whisper import Whisper  # slow

    return Whisper(name, language)


def _source(speech: Speech) -> str:
    return f"{speech.whisper_name} {speech.language or 'auto'}"


def _is_heard(transcript: Transcript) -> bool:
    return " " in transcript.source


def _letters(lines: Sequence[Line]) -> str:
    return "".join(word for line in lines for word in line.text.split())
