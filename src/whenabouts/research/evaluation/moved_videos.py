"""Finds labelled videos again that have been renamed or moved."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import VideoError
from whenabouts.core.files import fingerprint, is_sampled
from whenabouts.media.discovery.video_files import all_files
from whenabouts.research.datasets.dataset import Content, Dataset
from whenabouts.store.store import Store, known_stores

log = logging.getLogger(__name__)

_MOST_FILES = 200_000  # a folder above may hold a whole disk


def moved_videos(
    dataset: Dataset, folder: Path, locate: Callable[[str], Path], stays_in_folder: bool
) -> dict[str, Path]:
    """The new place of each. A file that has changed under its name keeps its labels, unless the old one is found."""
    labelled: dict[str, dict[Content, None]] = {video: {} for video in dataset.videos}
    for row in reversed(dataset.rows):
        labelled[row.video].update({row.content: None} if row.content else {})
    lost, missing, stores = dict[str, list[Content]](), set(), known_stores()
    for video, contents in labelled.items():
        try:
            if not _find(contents, [locate(video)], stores) and contents:
                lost[video] = list(contents)
        except VideoError:
            lost[video] = list(contents)
            missing.add(video)
    if not lost:
        return {}

    records = [record for store in stores for record in store.records()]
    indexed = {record.path: Content(record.fingerprint, record.size) for record in records}
    old_places = {video: os.path.realpath(folder / video) for video in lost if "\0" not in video}
    for video in missing:  # its labels may have no fingerprint, or it may have grown since
        lost[video] += filter(None, [indexed.get(old_places.get(video, ""))])
    wanted = {content for contents in lost.values() for content in contents}
    known = (Path(path) for path, content in indexed.items() if content in wanted)
    nearby = _files_near(folder, (Path(place) for video, place in old_places.items() if lost[video]))
    files = all_files(folder) if stays_in_folder else chain(known, islice(nearby, _MOST_FILES))
    found = _find(wanted, files, stores)
    moved = {video: found[one] for video, contents in lost.items() for one in reversed(contents) if one in found}
    for video, path in moved.items():
        log.info("%s is now %s", video, path)
    return moved


def _find(wanted: Collection[Content], files: Iterable[Path], stores: Iterable[Store]) -> dict[Content, Path]:
    """The first of the files that has each content. Only those of the right size are read."""
    found, sizes = dict[Content, Path](), {content.size for content in wanted}
    for file in files if wanted else ():
        with suppress(OSError, VideoError):
            if (size := file_of(file).stat().st_size) in sizes:
                # An index has names of its own for a second camera, and for a large file that was edited in place.
                names = {fingerprint(file)} if file_of(file) == file else set()
                names |= {store.look_at(file).fingerprint for store in stores if is_sampled(size) or not names}
                found = {one: file for name in names if (one := Content(name, size)) in wanted} | found
        if len(found) == len(wanted):
            break
    return found


def _files_near(folder: Path, old_places: Iterable[Path]) -> Iterator[Path]:
    """Under the folders that they were in, then under `folder`, then one folder up."""
    old = sorted({place.parent for place in old_places})
    above = sorted({one.parent for one in old if one.parent.name})
    visited = set[object]()
    return (file for one in (*old, folder, *above) for file in all_files(one, visited=visited))
