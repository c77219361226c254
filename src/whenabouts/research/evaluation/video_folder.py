"""Opens the video files that labels name."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import VideoError
from whenabouts.indexing.lazy_video import LazyVideo
from whenabouts.indexing.library import Library
from whenabouts.media.discovery.video_files import VIDEO_SUFFIXES
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.datasets.features import feature_files
from whenabouts.research.datasets.finder import Finder, files_under
from whenabouts.research.evaluation.moved_videos import moved_videos


def _no_library() -> Library:
    raise AssertionError("these videos were opened for their frames alone")


class VideoFolder:
    def __init__(self, dataset: Dataset, folder: Path | None, library: Callable[[], Library] = _no_library) -> None:
        """With no `folder`, videos are exactly where the labels say. In one, they are looked for by name too."""
        self._dataset, self._library, self._may_search = dataset, library, folder is not None
        self._folder = folder or dataset.path.parent

    def open(self, video: str, duration: float | None = None) -> LazyVideo:
        return LazyVideo(video, self._locate(video), self._library)

    def find(self, video: str) -> Path | None:
        try:
            return self._locate(video)
        except VideoError:
            return None

    def _locate(self, video: str) -> Path:
        return self._moved.get(video) or self._named(video)

    @cached_property
    def _moved(self) -> dict[str, Path]:
        if self._dataset.is_published:
            return {}
        return moved_videos(self._dataset, self._folder, self._named, stays_in_folder=self._may_search)

    def _named(self, video: str) -> Path:
        for path in (self._folder / video, self._folder / video.replace("\\", "/")):
            if os.path.isfile(file_of(path)):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                return path
        if self._may_search and (found := self._finder.find(video)):
            return self._folder / found
        raise VideoError(f"{video}: no such video in {self._folder}")

    @cached_property
    def _finder(self) -> Finder:
        return Finder(files_under(self._folder, VIDEO_SUFFIXES), self._dataset.videos)


def dataset_files(dataset: Dataset, videos: Path | None, *features: Path | None) -> Iterator[Path | None]:
    """All that a run on it reads, so that no output replaces one."""
    yield from dataset.files
    yield from map(VideoFolder(dataset, videos).find, dataset.videos)
    for source in filter(None, features):
        yield from (source / name for name in feature_files(source)) if source.is_dir() else [source]
