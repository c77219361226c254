"""The files that a command reads, so that no output replaces one."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from whenabouts.core.photos import is_photo
from whenabouts.media.discovery.video_files import all_files, is_video
from whenabouts.media.subtitles.sidecars import find_sidecars
from whenabouts.store.store import Store


def videos_at(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from (one for one in all_files(path) if is_video(one) or is_photo(one)) if path.is_dir() else [path]


def subtitles_of(videos: Iterable[Path]) -> Iterator[Path]:
    for video in filter(Path.is_file, videos):
        yield from (one.path for one in find_sidecars(video))


def videos_searched(paths: Iterable[Path] | None, index: Path | None) -> list[Path]:
    store = Store(index)  # from here on, the guard knows its videos
    return list(videos_at(paths)) if paths else [Path(record.path) for record in store.records()]
