"""Tells apart large files that have one fingerprint, as an edit in place that falls between its samples leaves them."""

import json
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from whenabouts.core.errors import StorageError
from whenabouts.core.files import (
    HASH_GLOB,
    fingerprint,
    is_hash,
    is_sampled,
    refuse_newer,
    short_hash,
    whole_hash,
    write_atomically,
)

FORMAT_VERSION = 1
FOLDER = "editions"


@dataclass(frozen=True)
class Edition:
    """What was last seen at one path."""

    content: str  # its name in the index: the fingerprint for the first edition
    whole_hash: str | None
    modified_ns: int
    changed_ns: int
    access: str | None = None

    def is_still(self, stat: os.stat_result) -> bool:
        """Some programs put the date back after an edit, so a change that nothing else explains is doubted."""
        is_explained = self.changed_ns == stat.st_ctime_ns or self.access != _access(stat)
        return self.modified_ns == stat.st_mtime_ns and is_explained

    def seen_as(self, stat: os.stat_result) -> "Edition":
        return replace(self, modified_ns=stat.st_mtime_ns, changed_ns=stat.st_ctime_ns, access=_access(stat))


class Editions:
    """A file for each fingerprint, with the edition at each path. One that was replaced stays under its own name."""

    def __init__(self, index: Path) -> None:
        self._folder = index / FOLDER

    def content_of(self, path: Path, stat: os.stat_result, before: Edition | None) -> str:
        """`before` is what the video's record says. The file is read whole only if its times leave a doubt."""
        sampled = fingerprint(path)
        known = self._read(sampled) if is_sampled(stat.st_size) else None
        own = (known or {}).get(str(path)) or (before if before and before.content == sampled else None)
        if known is None or not (own or known):
            return sampled
        if own:
            same = own if own.is_still(stat) else None
        else:  # a move keeps the date
            dated = [one for one in known.values() if one.modified_ns == stat.st_mtime_ns]
            same = dated[0] if len({one.content for one in dated}) == 1 else None
        if not same:
            whole = whole_hash(path)
            new = Edition(short_hash(sampled + whole), whole, 0, 0)
            same = next((one for one in known.values() if one.whole_hash == whole), new)
        if same.whole_hash and same.seen_as(stat) != own:
            earlier = {own.content: own} if own and own.content != same.content else {}  # a copy of it may turn up
            self._write(sampled, known | earlier | {str(path): same.seen_as(stat)})
        return same.content

    def note(self, path: Path, indexed: Edition, on_progress: Callable[[], None]) -> None:
        """Hash all of a file that has just been indexed, so that a touch can later be told from an edit."""
        with suppress(OSError):
            if not is_sampled(path.stat().st_size) or str(path) in self._read(sampled := fingerprint(path)):
                return
            edition = replace(indexed, whole_hash=whole_hash(path, on_progress))
            if edition.is_still(stat := path.stat()):
                self._write(sampled, self._read(sampled) | {str(path): edition.seen_as(stat)})

    def keep_only(self, contents: Collection[str]) -> None:
        for file in list(self._folder.glob(f"{HASH_GLOB}.json")):
            if file.stem not in contents and not any(one.content in contents for one in self._read(file.stem).values()):
                file.unlink(missing_ok=True)

    def _read(self, sampled: str) -> dict[str, Edition]:
        """Empty if the file is missing or damaged."""
        file = self._folder / f"{sampled}.json"
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            stored = json.loads(file.read_bytes())
            refuse_newer(file, stored["version"], FORMAT_VERSION)
            return {path: Edition(**one) for path, one in stored["paths"].items() if is_hash(one["content"])}
        return {}

    def _write(self, sampled: str, known: dict[str, Edition]) -> None:
        stored = {"version": FORMAT_VERSION, "paths": {path: asdict(one) for path, one in known.items()}}
        with suppress(StorageError):  # a read-only index is searched all the same
            write_atomically(self._folder / f"{sampled}.json", json.dumps(stored).encode())


def _access(stat: os.stat_result) -> str:
    return f"{stat.st_mode:o} {stat.st_uid} {stat.st_gid} {stat.st_nlink}"
