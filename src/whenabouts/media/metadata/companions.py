"""Finds and reads the files of metadata that lie beside a video, such as `clip.mp4.json` or `C0001M01.XML`."""

# ruff: noqa: PTH116, PTH118, PTH122, PTH123, PTH208 (pathlib is slow for thousands)

import os
import re
from contextlib import suppress
from functools import lru_cache
from stat import S_ISREG

from whenabouts.media.metadata import documents

_READERS = {  # the most trusted first: a library's may hold its owner's correction
    ".xmp": documents.from_xml,
    ".json": documents.from_takeout,
    ".xml": documents.from_xml,
    ".thm": documents.from_exif,
    ".moi": documents.from_moi,
}
_MOST_BYTES = 256 * 1024
# Google Takeout adds a word, cuts the whole to 46 characters, and numbers a second file of one name after that.
_TAKEOUT = re.compile(r"(?P<name>.*?)(?:\.(?:s|su|sup|supp[a-z-]*)?)?(?P<number>\(\d+\))?")
_NUMBERED = re.compile(r"(?P<name>.*?)(?:-edited)?(?P<number>\(\d+\))?")
_TAKEOUT_LENGTH = 46


def companion_tags(path: str) -> dict[str, str]:
    folder, name = os.path.split(path)
    try:
        companions = _companions_in(folder, os.stat(folder).st_mtime_ns)
    except OSError:
        return {}
    tags: dict[str, str] = {}
    for suffix, key in _keys(name.casefold()) if companions else ():
        with suppress(KeyError, OSError):
            found = os.lstat(file := os.path.join(folder, companions[suffix, key]))
            if S_ISREG(found.st_mode):  # a link might lead out of what is served
                tags = _read(file, suffix, found.st_ctime_ns) | tags
    return tags


def _keys(name: str) -> list[tuple[str, str]]:
    stem, extension = os.path.splitext(name)
    own = _NUMBERED.fullmatch(stem)
    assert own
    keys = name, stem, f"{stem}m01", (own["name"] + extension)[:_TAKEOUT_LENGTH] + (own["number"] or "")
    return [(suffix, key) for suffix in _READERS for key in dict.fromkeys(keys)]


@lru_cache(maxsize=256)
def _companions_in(folder: str, modified_ns: int) -> dict[tuple[str, str], str]:
    found = {}
    for name in os.listdir(folder):
        stem, suffix = os.path.splitext(name.casefold())
        if suffix == ".json" and (takeout := _TAKEOUT.fullmatch(stem)):
            stem = takeout["name"] + (takeout["number"] or "")
        if suffix in _READERS:
            found[suffix, stem] = name
    return found


@lru_cache(maxsize=65536)
def _read(file: str, suffix: str, changed_ns: int) -> dict[str, str]:
    with open(file, "rb") as opened:
        return _READERS[suffix](opened.read(_MOST_BYTES))
