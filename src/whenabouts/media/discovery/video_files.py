"""Tells videos from the other files in a folder: by name, and by their first bytes where the name leaves doubt."""

import codecs
import logging
import mimetypes
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.core.photos import is_photo
from whenabouts.core.wording import count, listed
from whenabouts.media.discovery.proxy_names import proxies_among
from whenabouts.media.discovery.system_folders import is_system_folder

log = logging.getLogger(__name__)

RAW_SUFFIXES = frozenset(".ari .arx .braw .cine .crm .mcraw .mlv .nev .r3d .zraw".split())
VIDEO_SUFFIXES = frozenset(
    """.264 .265 .360 .3g2 .3gp .3gpp .amv .asf .avi .dav .divx .dv .dvr-ms .evo .f4v .flv .gif .gxf .h264 .h265 .hevc
    .insv .ismv .ivf .m1v .m2p .m2t .m2ts .m2v .m4v .mjpeg .mjpg .mk3d .mkv .mod .mov .mp4 .mpe .mpeg .mpg .mpv .mqv
    .mts .mxf .nut .ogm .ogv .osv .qt .rm .rmvb .tod .trp .ts .vob .vro .webm .wmv .wtv .y4m""".split()
)

_SEARCHED_SUFFIXES = VIDEO_SUFFIXES | RAW_SUFFIXES  # camera raw is then reported, and not passed over
_NO_VIDEO_SUFFIXES = frozenset(".aae .avif .cr3 .m4a .m4b .wma .xmp".split())  # some begin as a video does
_HEAD_BYTES = 4096
_LARGEST_SOURCE_FILE = 8_000_000  # bytes: a larger `.ts` is not opened to see whether it is TypeScript
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_MPEG_PACK = b"\x00\x00\x01\xba"
_MOST_MISSES = 100  # after so many files of one unknown kind that are no videos, no more of them are opened


def refuse_camera_raw(path: Path) -> None:
    if path.suffix.lower() in RAW_SUFFIXES:
        raise VideoError(f"{path}: camera raw cannot be decoded; export proxies (H.264 or ProRes) and use those")


def walk(
    folder: Path, on_error: Callable[[VideoError], None], takes_photo: Callable[[Path], bool] | None = None
) -> Iterator[Path]:
    """The videos under a folder, and the photos that are taken. What else might have been wanted is logged."""
    system_folders, other_videos, misses = list[Path](), list[Path](), Counter[str]()
    proxies, photos = list[str](), 0
    for _, together in groupby(all_files(folder, on_error, system_folders.append), os.path.dirname):
        paths = list(together)
        proxies += sorted(small := proxies_among([path.name for path in paths]))
        for path in (path for path in paths if path.name not in small):
            if (suffix := path.suffix.lower()) in _SEARCHED_SUFFIXES:
                if is_video(path):
                    yield path
            elif is_photo(path):
                if takes_photo and takes_photo(path):
                    yield path
                else:
                    photos += bool(takes_photo)
            elif misses[suffix] < _MOST_MISSES:
                if _is_video_by_another_name(path):
                    other_videos.append(path)
                else:
                    misses[suffix] += 1
    if photos:
        log.warning("Passed over %s. With --photos, photos and motion photos are searched too.", count(photos, "photo"))
    if proxies:
        log.info("Passed over the camera's small copy of %s: %s.", count(len(proxies), "video"), listed(proxies))
    if system_folders:
        log.info(
            "Passed over %s of deleted files, snapshots or previews (%s). Name one to search it.",
            count(len(system_folders), "folder"),
            listed(sorted({path.name for path in system_folders})),
        )
    if other_videos:
        log.info(
            "Passed over %s without a video's usual extension: %s. Name one to search it.",
            count(len(other_videos), "video"),
            listed(other_videos),
        )


def all_files(
    folder: Path,
    on_error: Callable[[VideoError], None] = lambda error: None,
    on_system_folder: Callable[[Path], None] = lambda path: None,
    visited: set[object] | None = None,
) -> Iterator[Path]:
    """Every file under a folder, but for hidden ones and those in system folders.

    No folder is entered twice, nor by two calls that share `visited`.
    """
    visited = set() if visited is None else visited
    waiting = [os.fspath(folder)]  # os.walk calls itself for each level, and so fails on deep folders
    while waiting:
        try:
            stat = os.stat(parent := waiting.pop())  # noqa: PTH116
            if (identity := (stat.st_dev, stat.st_ino) if stat.st_ino else os.path.realpath(parent)) in visited:
                continue  # a link has led back
            visited.add(identity)
            with os.scandir(parent) as entries:
                shown = sorted((one.name, _is_folder(one)) for one in entries if not one.name.startswith("."))
        except OSError as error:
            on_error(VideoError(f"{error.filename}: {error.strerror}"))
            continue
        folders = []
        for name in (name for name, is_folder in shown if is_folder):
            if is_system_folder(parent, name):
                on_system_folder(Path(parent, name))
            else:
                folders.append(os.path.join(parent, name))  # noqa: PTH118
        waiting += reversed(folders)
        yield from (Path(parent, name) for name, is_folder in shown if not is_folder)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def is_video(path: Path) -> bool:
    """Whether a search of its folder takes it. One that cannot be read is taken, so that it is reported."""
    suffix = path.suffix.lower()
    with suppress(OSError):
        if suffix in (".ts", ".mts") and path.stat().st_size <= _LARGEST_SOURCE_FILE:  # or TypeScript
            head = _head(path)
            return bool(_BINARY.search(head)) and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if suffix == ".mod":  # or a module of Go, Fortran or GRUB, or tracker music
            return _MPEG_PACK in _head(path)
        if suffix == ".gif" and path.is_file():
            return not _is_still(path)
    return suffix in _SEARCHED_SUFFIXES


def _head(path: Path) -> bytes:
    if not path.is_file():  # opening a pipe would wait for ever
        raise OSError("not a regular file")
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _is_still(gif: Path) -> bool:
    from PIL import Image

    with suppress(ValueError, IndexError, Image.DecompressionBombError), Image.open(gif) as picture:
        return not getattr(picture, "is_animated", False)
    return False


def _is_video_by_another_name(path: Path) -> bool:
    """Such as a camera's proxy, a backup or an unfinished download."""
    kind, _ = mimetypes.guess_type(f"file{path.suffix}")
    if path.suffix.lower() in _NO_VIDEO_SUFFIXES or (kind or "").startswith(("image/", "audio/", "text/")):
        return False
    import filetype

    with suppress(OSError):
        return bool(filetype.is_video(_head(path)))
    return False
