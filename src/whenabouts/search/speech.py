"""The evidence of what is said."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Moment, Request
from whenabouts.language.query import Query, parse_query
from whenabouts.library.catalog import Catalog
from whenabouts.library.library import IndexedVideo
from whenabouts.library.transcript_file import Transcript
from whenabouts.library.transcripts import Transcripts
from whenabouts.search.evidence import Bounds, is_large
from whenabouts.search.prefilter.transcript_index import TranscriptIndex
from whenabouts.search.transcript_search import TranscriptSearch


class SpeechEvidence:
    name, product, option = "said", "a transcript", "--speech"

    def __init__(self, transcripts: Transcripts, catalog: Catalog) -> None:
        self._transcripts, self._catalog = transcripts, catalog
        self._searches: WeakKeyDictionary[Transcript, TranscriptSearch] = WeakKeyDictionary()
        self._index: TranscriptIndex | None = None  # of the last search

    def ground(self, video: Video, request: Request) -> list[Answer]:
        transcript = None if request.region else self._transcripts.of(video)  # speech has no place in the picture
        return [Answer(self._moments(transcript, parse_query(query))) for query in request.queries]

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self._index_of(self._transcripts.names(videos))

    def has_words(self, video: Video) -> bool:
        return self._transcripts.of(video) is not None

    def count_with_words(self, videos: Sequence[IndexedVideo]) -> int:
        names = self._transcripts.names(videos)
        stamps = self._transcripts.stamps(names)
        return sum(name in stamps for name in names)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        def upper_bound(at: int) -> float:
            return max((one.score for one in self._moments(self._transcripts.of(videos[at]), query)), default=0)

        if not is_large(videos):
            return Bounds(np.ones(len(videos)), upper_bound)
        names = self._transcripts.names(videos)
        return self._index_of(names).bounds(query, names)

    def _index_of(self, names: Sequence[str]) -> TranscriptIndex:
        stamps, index = self._transcripts.stamps(names), self._index
        if not index or index.stamps != stamps:
            index = self._index = TranscriptIndex(stamps, self._transcripts, self._catalog)
        return index

    def _moments(self, transcript: Transcript | None, query: Query) -> tuple[Moment, ...]:
        if not transcript or not transcript.lines:
            return ()
        if not (search := self._searches.get(transcript)):
            # It gets a copy, so that the key can be freed.
            search = self._searches[transcript] = TranscriptSearch(replace(transcript))
        if query.quoted:
            return tuple(search.moments(query, None))
        (vector,) = self._transcripts.load_encoder(transcript.sentence_model).encode_text([query.text])
        return tuple(search.moments(query, vector))
