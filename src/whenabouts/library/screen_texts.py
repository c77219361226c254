"""Gives the text on screen in videos, reading those that have none stored if asked to."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Span
from whenabouts.library import text_file
from whenabouts.library.catalog import stamp_of
from whenabouts.library.library import IndexedVideo, Progress
from whenabouts.library.store import Store
from whenabouts.library.text_file import read_text_file, write_text_file
from whenabouts.ocr import TextLine

if TYPE_CHECKING:
    from whenabouts.encoders.ocr_engine import OcrEngine

log = logging.getLogger(__name__)


class ScreenTexts:
    def __init__(
        self,
        store: Store,
        reads: bool = False,
        on_progress: Callable[[Progress], None] | None = None,
        may_be_read_only: bool = False,
    ) -> None:
        """Unless it `reads`, only what is stored is used. So it is with `may_be_read_only`, if the index is that."""
        self._store, self._reads, self._on_progress = store, reads, on_progress
        self._may_be_read_only = may_be_read_only
        self._unread = cache(lambda file, stamp: [one.span for one in read_text_file(file) or () if not one.text])

    def have_text(self, videos: Sequence[IndexedVideo]) -> list[bool]:
        """Whether each has been read. If asked, that is done now."""
        for video in videos if self._reads else ():
            with suppress(VideoError):  # grounding it reports that
                self.of(video)
        present = self._store.contents_with(text_file.NAME)
        return [video.id in present for video in videos]

    def file_of(self, video: HasFile) -> Path:
        record = video.record if isinstance(video, IndexedVideo) else self._store.look_at(video.path)
        return self._store.track_path(record, text_file.NAME)

    def of(self, video: Video, rebuild: bool = False) -> list[TextLine] | None:
        lines = self._with_unread(video, rebuild)
        return lines and [line for line in lines if line.text]

    def unread(self, video: HasFile) -> list[Span]:
        """When there is text that could not be read, as far as it was looked for."""
        return self._unread(file := self.file_of(video), stamp_of(file))

    def _with_unread(self, video: Video, rebuild: bool) -> list[TextLine] | None:
        if not isinstance(video, HasFile):
            return None
        stored = read_text_file(file := self.file_of(video))
        if not self._reads or (isinstance(video, IndexedVideo) and video.offline):
            if stored is None and file.exists():
                log.warning("%s is damaged; --ocr makes it again", file)
            return stored
        if stored is not None and not rebuild:
            return stored
        try:
            self._store.check_writable()
        except StorageError as error:
            if not self._may_be_read_only:
                raise
            log.warning("no more text on screen is read: %s", error)
            self._reads = False
            return stored
        write_text_file(file, lines := self._read(video.path, video.duration))
        return lines

    def _read(self, path: Path, duration: float) -> list[TextLine]:
        from whenabouts.media.snapshots import Snapshot, snapshots  # loads PyAV
        from whenabouts.ocr.tracking import read_text

        def reported() -> Iterator[Snapshot]:
            for snapshot in snapshots(path):
                if self._on_progress:
                    self._on_progress(Progress(path, 1, 1, snapshot.span.start, duration, is_text=True))
                yield snapshot

        return read_text(reported(), _engine(), duration)


@cache
def _engine() -> "OcrEngine":
    from whenabouts.encoders.ocr_engine import OcrEngine

    return OcrEngine()
