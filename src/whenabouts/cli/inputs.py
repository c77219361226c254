"""The files that a command reads, so that no output replaces one."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from whenabouts.core.imports import IMPORT_NAME
from whenabouts.core.photos import is_photo
from whenabouts.encoders.originals import MODEL_FILES
from whenabouts.media.discovery.video_files import all_files, is_video
from whenabouts.media.subtitles.sidecars import find_sidecars
from whenabouts.store.store import Store

if TYPE_CHECKING:
    from whenabouts.research.datasets.dataset import Dataset


def videos_at(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from (one for one in all_files(path) if is_video(one) or is_photo(one)) if path.is_dir() else [path]


def subtitles_of(videos: Iterable[Path]) -> Iterator[Path]:
    for video in filter(Path.is_file, videos):
        yield from (one.path for one in find_sidecars(video))


def model_files(*names: str | None) -> Iterator[Path]:
    for name in filter(None, names):
        if Path(name).is_dir():
            yield from (path for pattern in MODEL_FILES for path in Path(name).glob(pattern))
        elif parts := IMPORT_NAME.fullmatch(name):
            module = parts["module"]
            yield Path(module if module.endswith(".py") else module.replace(".", "/") + ".py")


def dataset_files(dataset: "Dataset", videos: Path | None, *features: Path | None) -> Iterator[Path | None]:
    from whenabouts.research.datasets.features import feature_files
    from whenabouts.research.evaluation.video_folder import VideoFolder

    yield from dataset.files
    yield from map(VideoFolder(dataset, videos).find, dataset.videos)
    for source in filter(None, features):
        yield from (source / name for name in feature_files(source)) if source.is_dir() else [source]


def videos_searched(paths: Iterable[Path] | None, index: Path | None) -> list[Path]:
    store = Store(index)  # from here on, the guard knows its videos
    return list(videos_at(paths)) if paths else [Path(record.path) for record in store.records()]
