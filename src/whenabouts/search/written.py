"""The evidence of what is written on screen."""

from collections.abc import Sequence
from itertools import compress
from threading import Lock

import numpy as np
from cachetools import LRUCache

from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Answer, Box, Moment, Request
from whenabouts.core.wording import listed
from whenabouts.language.query import Query, parse_query
from whenabouts.library.catalog import stamp_of
from whenabouts.library.library import IndexedVideo
from whenabouts.library.screen_texts import ScreenTexts
from whenabouts.ocr.scripts import READABLE, has_unreadable_letters, unread_note
from whenabouts.search.evidence import Bounds
from whenabouts.search.text_search import TextSearch

_REMEMBERED_WORDS = 500_000


class TextEvidence:
    name, product, option = "written", "text read from the screen", "--ocr"

    def __init__(self, texts: ScreenTexts) -> None:
        self._texts, self._lock = texts, Lock()
        self._searches = LRUCache[object, TextSearch](_REMEMBERED_WORDS, lambda one: min(len(one), _REMEMBERED_WORDS))

    def ground(self, video: Video, request: Request) -> list[Answer]:
        return [Answer(self._moments(video, parse_query(query), request.region)) for query in request.queries]

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        pass

    def has_words(self, video: Video) -> bool:
        return self._search(video) is not None

    def count_with_words(self, videos: Sequence[IndexedVideo]) -> int:
        return sum(self._texts.have_text(videos))

    def blind_spots(self, query: Query, videos: Sequence[IndexedVideo]) -> list[str]:
        is_unreadable = has_unreadable_letters(query.text)
        if not (is_unreadable or query.quoted):
            return []
        read = list(compress(videos, self._texts.have_text(videos)))
        if unread := [video for video in read if self._texts.unread(video)]:
            if len(unread) == 1:
                return [unread_note(unread[0].path.name, self._texts.unread(unread[0]))]
            return [unread_note(listed([video.path.name for video in unread], 3))]
        return [f"Text on screen in the query's script cannot be read. {READABLE}"] if read and is_unreadable else []

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        def upper_bound(at: int) -> float:
            return max((one.score for one in self._moments(videos[at], query, None)), default=0)

        return Bounds(np.array(self._texts.have_text(videos), float), upper_bound)

    def _moments(self, video: Video, query: Query, region: Box | None) -> tuple[Moment, ...]:
        moments = search.moments(query) if (search := self._search(video)) else ()
        return tuple(one for one in moments if not region or region.meets(np.array([one.box]))[0])

    def _search(self, video: Video) -> TextSearch | None:
        if not isinstance(video, HasFile):
            return None
        file = self._texts.file_of(video)
        with self._lock:
            search = self._searches.get((file, stamp_of(file)))
        if search is None and (lines := self._texts.of(video)) is not None:
            search = TextSearch(lines)
            with self._lock:
                self._searches[file, stamp_of(file)] = search
        return search
