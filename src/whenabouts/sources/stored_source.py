"""A source that keeps one file for each video, beside its tracks, where it is moved and pruned with them."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import HasFile, Video
from whenabouts.sources.source import Source
from whenabouts.store.catalog import stamp_of
from whenabouts.store.indexed_video import IndexedVideo

log = logging.getLogger(__name__)

T = TypeVar("T")

_REMEMBERED_FILES = 16


class StoredSource(Source, Generic[T]):
    file_name: ClassVar[str]  # in place of an encoder's id

    @abstractmethod
    def make(self, path: Path, duration: float, report: Callable[[float], None]) -> T:
        """From the video. `report` takes the seconds that are done."""

    @abstractmethod
    def write(self, file: Path, content: T) -> None:
        """Whole or not at all."""

    @abstractmethod
    def read(self, file: Path) -> T | None:
        """None if it is damaged."""

    def index(self, video: Video, rebuild: bool = False) -> None:
        self.stored(video, rebuild)

    def has(self, video: Video) -> bool:
        return self.stored(video) is not None

    def having(self, videos: Sequence[IndexedVideo]) -> list[bool]:
        for video in videos if self.asked else ():
            with suppress(VideoError):  # grounding it reports that
                self.index(video)
        present = self.store.contents_with(self.file_name)
        return [video.id in present for video in videos]

    def file_of(self, video: HasFile) -> Path:
        record = video.record if isinstance(video, IndexedVideo) else self.store.look_at(video.path)
        return self.store.track_path(record, self.file_name)

    def stored(self, video: Video, rebuild: bool = False) -> T | None:
        """It is made first, if that was asked for."""
        if not isinstance(video, HasFile):
            return None
        stamp = stamp_of(file := self.file_of(video))
        content = self._remembered(file, stamp) if stamp else None
        if not self.asked or (isinstance(video, IndexedVideo) and video.offline):
            if stamp and content is None:
                log.warning("%s is damaged; --%s makes it again", file, self.option)
            return content
        if (content is not None and not rebuild) or not self._can_write():
            return content

        def report(seconds: float) -> None:
            if self.on_progress:
                self.on_progress(Progress(path, 1, 1, seconds, duration, self.name))

        path, duration = video.path, video.duration
        self.write(file, content := self.make(path, duration, report))
        return content

    @cached_property
    def _remembered(self) -> Callable[[Path, str], T | None]:
        return lru_cache(_REMEMBERED_FILES)(lambda file, stamp: self.read(file))

    def _can_write(self) -> bool:
        try:
            self.store.check_writable()
        except StorageError as error:
            if not self.may_be_read_only:
                raise
            log.warning("--%s adds nothing more: %s", self.option, error)
            self.asked = None
        return bool(self.asked)
