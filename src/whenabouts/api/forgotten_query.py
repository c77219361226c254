"""Notices a path where the query should be."""

# Path's own tests raise on a sentence that is too long for a file's name.
# ruff: noqa: PTH111, PTH112, PTH113

import logging
import os
from itertools import islice
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.photos import PHOTO_SUFFIXES
from whenabouts.media.discovery.video_files import RAW_SUFFIXES, VIDEO_SUFFIXES, all_files, is_video

log = logging.getLogger(__name__)

_PICTURE_SUFFIXES = (*PHOTO_SUFFIXES, ".avif", ".bmp", ".tif", ".tiff")
_MOST_FILES = 2000  # of a folder, in looking for one video


def names_a_path(word: str) -> bool:
    """For a command whose query may be left out. One that is mistyped is then reported, and not searched for."""
    is_one_word = len(word.split()) == 1
    has_suffix = Path(word).suffix.lower() in {*VIDEO_SUFFIXES, *RAW_SUFFIXES, *_PICTURE_SUFFIXES}
    return os.path.lexists(os.path.expanduser(word)) or has_suffix or (is_one_word and ("/" in word or os.sep in word))


def check_not_a_path(query: str, has_paths: bool) -> None:
    """A word may also be a folder's name, as in `find cats cats/`, so that is refused only if no path follows."""
    name = os.path.expanduser(query)
    suffix, has_separator = Path(name).suffix.lower(), "/" in name or os.sep in name
    missing = f'the query is missing; say what to look for first, as in: find "a red car" {query}'
    if os.path.isfile(name) and suffix in _PICTURE_SUFFIXES:
        raise InputError(f"{query} is a picture, so the query is missing; to look for that picture, use --like")
    if suffix in VIDEO_SUFFIXES | RAW_SUFFIXES and (os.path.isfile(name) or len(name.split()) == 1):
        raise InputError(f"{query} names a video, so {missing}")
    if os.path.isfile(name) and has_separator:
        raise InputError(f"{query} is a file, so {missing}")
    if not os.path.isdir(name):
        return
    if has_separator or not name.strip("."):
        raise InputError(f"{query} is a folder, so {missing}")
    if any(map(is_video, islice(all_files(Path(name)), _MOST_FILES))):
        if not has_paths:
            raise InputError(f'{query} is a folder, so {missing}. To look for those words, add a stop: "{query}."')
        log.info('"%s" is taken as the query, though it is also the name of a folder.', query)
