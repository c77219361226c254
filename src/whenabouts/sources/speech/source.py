"""What is said, as a source."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from whenabouts.core.errors import InputError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Box, Line, Moment
from whenabouts.encoders.sentence_model import load_sentence_model, sentence_model_name
from whenabouts.query.parsing import Query
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.source import OnProgress, Setting, Source
from whenabouts.sources.speech.choice import WHISPER_SIZES, Speech
from whenabouts.sources.speech.sentences import joined, sentences
from whenabouts.sources.speech.transcript_file import Transcript
from whenabouts.sources.speech.transcript_index import TranscriptIndex
from whenabouts.sources.speech.transcript_search import TranscriptSearch
from whenabouts.sources.speech.transcripts import Transcripts
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store

_CUE_WORDS = 14  # about two rows of a subtitle
_SETTINGS = {
    "whisper": Setting("SIZE", f"{', '.join(WHISPER_SIZES)}, or a model.", "base"),
    "language": Setting("CODE", "Of the speech, such as de.", "detected"),
}


class SpeechSource(Source):
    name, option, help = "said", "speech", "Transcribe, and match what is said."
    title, product, work, state = "What is said", "transcript", "Transcribing", "transcribing"
    settings, has_words = _SETTINGS, True

    def __init__(
        self, store: Store, asked: Any = None, on_progress: OnProgress | None = None, may_be_read_only: bool = False
    ) -> None:
        super().__init__(store, asked, on_progress, may_be_read_only)
        self.transcripts = Transcripts(store, _as_speech(asked), on_progress, may_be_read_only)
        self._searches: WeakKeyDictionary[Transcript, TranscriptSearch] = WeakKeyDictionary()
        self._index: TranscriptIndex | None = None  # of the last search

    @classmethod
    def choice(cls, flag: bool | None, **settings: str | None) -> bool | Speech | None:
        """Naming a size or a language implies `--speech`."""
        return Speech(**settings) if any(settings.values()) and flag is not False else flag

    @classmethod
    def download(cls, asked: Any) -> list[str]:
        from whenabouts.sources.speech.whisper_runtime import checked_whisper

        checked_whisper(name := (_as_speech(asked) or Speech()).whisper_name)
        load_sentence_model(sentence_model_name()).encode_text(["ready"])
        return [name, sentence_model_name()]

    def index(self, video: Video, rebuild: bool = False) -> None:
        self.transcripts.of(video, rebuild)

    def has(self, video: Video) -> bool:
        return self.transcripts.of(video) is not None

    def having(self, videos: Sequence[IndexedVideo]) -> list[bool]:
        stamps = self.transcripts.stamps(names := self.transcripts.names(videos))
        return [name in stamps for name in names]

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        transcript = None if region else self.transcripts.of(video)  # speech has no place in the picture
        if not transcript or not transcript.lines:
            return ()
        if not (search := self._searches.get(transcript)):
            # It gets a copy, so that the key can be freed.
            search = self._searches[transcript] = TranscriptSearch(replace(transcript))
        if query.quoted:
            return search.moments(query, None)
        (vector,) = load_sentence_model(transcript.sentence_model).encode_text([query.question.wording])
        return search.moments(query, vector)

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self._index_of(self.transcripts.names(videos))

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        if not is_large(videos):
            return super().bounds(query, videos)._replace(estimates=np.ones(len(videos)))
        names = self.transcripts.names(videos)
        return self._index_of(names).bounds(query, names)

    def lines(self, video: Video, name: str) -> list[Line]:
        """Subtitles stay as they were. Whisper's words are joined into lines of that length."""
        if not (transcript := self.transcripts.of(video)):
            raise InputError(f"{name} has no transcript; --speech makes one")
        if any(" " in line.text for line in transcript.lines):
            return transcript.lines
        return [joined(transcript.lines, own) for own in sentences(transcript.lines, _CUE_WORDS)]

    def _index_of(self, names: Sequence[str]) -> TranscriptIndex:
        stamps, index = self.transcripts.stamps(names), self._index
        if not index or index.stamps != stamps:
            index = self._index = TranscriptIndex(stamps, self.transcripts, self.store.catalog)
        return index


def _as_speech(asked: bool | Speech | None) -> Speech | None:
    return Speech() if asked is True else asked or None
