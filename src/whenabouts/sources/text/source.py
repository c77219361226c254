"""The text on screen, as a source."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, groupby
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached

from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Box, Line, Moment, Span
from whenabouts.core.wording import listed
from whenabouts.query.parsing import Query
from whenabouts.sources.stored_source import StoredSource
from whenabouts.sources.text import text_file
from whenabouts.sources.text.lines import TextLine
from whenabouts.sources.text.paragraphs import paragraphs
from whenabouts.sources.text.scripts import READABLE, has_unreadable_letters, unread_note
from whenabouts.sources.text.text_search import TextSearch
from whenabouts.store.catalog import stamp_of
from whenabouts.store.indexed_video import IndexedVideo

if TYPE_CHECKING:
    from whenabouts.sources.text.ocr_engine import OcrEngine

_REMEMBERED_WORDS = 500_000


class TextSource(StoredSource[list[TextLine]]):
    name, option, help = "written", "ocr", "Read the text on screen, and match it."
    title, product, work, state = "Text on screen", "text read from the screen", "Reading the text in", "reading"
    has_words, file_name = True, text_file.NAME

    def make(self, path: Path, duration: float, report: Callable[[float], None]) -> list[TextLine]:
        from whenabouts.media.decode.snapshots import Snapshot, snapshots  # loads PyAV
        from whenabouts.sources.text.tracking import read_text

        def reported() -> Iterator[Snapshot]:
            for snapshot in snapshots(path):
                report(snapshot.span.start)
                yield snapshot

        return read_text(reported(), _engine(), duration)

    def write(self, file: Path, content: list[TextLine]) -> None:
        text_file.write_text_file(file, content)

    def read(self, file: Path) -> list[TextLine] | None:
        return text_file.read_text_file(file)

    def readable(self, video: Video) -> list[TextLine] | None:
        lines = self.stored(video)
        return lines and [line for line in lines if line.text]

    def unread(self, video: Video) -> list[Span]:
        """When there is text that could not be read, as far as it was looked for."""
        return [line.span for line in self.stored(video) or () if not line.text]

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        if not isinstance(video, HasFile):
            return ()
        if not (stamp := stamp_of(file := self.file_of(video))):
            self.index(video)
        moments = self._search(video, file, stamp or stamp_of(file)).moments(query)
        return [one for one in moments if not region or region.meets(np.array([one.box]))[0]]

    def blind_spots(self, query: Query, videos: Sequence[IndexedVideo]) -> list[str]:
        is_unreadable = has_unreadable_letters(query.text)
        if not (is_unreadable or query.quoted):
            return []
        read = list(compress(videos, self.having(videos)))
        if unread := [video for video in read if self.unread(video)]:
            if len(unread) == 1:
                return [unread_note(unread[0].path.name, self.unread(unread[0]))]
            return [unread_note(listed([video.path.name for video in unread], 3))]
        return [f"Text on screen in the query's script cannot be read. {READABLE}"] if read and is_unreadable else []

    def lines(self, video: Video, name: str) -> list[Line]:
        """A line for each paragraph, or for each part of one that comes later."""
        if (lines := self.readable(video)) is None:
            raise self.lacking(name)
        parts = (pair for paragraph in paragraphs(lines) for pair in groupby(paragraph, lambda line: line.span))
        joined = (Line(span, " ".join(line.text for line in own)) for span, own in parts)
        return sorted(joined, key=lambda one: one.span.start)

    @cached_property
    def _search(self) -> Callable[[Video, Path, str | None], TextSearch]:
        known = LRUCache[object, TextSearch](_REMEMBERED_WORDS, lambda one: min(len(one) + 1, _REMEMBERED_WORDS))
        remembering = cached(known, lambda video, file, stamp: (file, stamp), Lock())
        return remembering(lambda video, file, stamp: TextSearch(self.readable(video) or ()))


@cache
def _engine() -> "OcrEngine":
    from whenabouts.sources.text.ocr_engine import OcrEngine

    return OcrEngine()
