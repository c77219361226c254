"""Where the files of pruned videos wait, in case those turn up again."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from whenabouts.core.files import HASH_GLOB

KEPT_DAYS = 30
FOLDER = "pruned"


class Trash:
    """A file waits at `pruned/<the hash that its name begins with>/<its place in the index>`."""

    def __init__(self, index: Path) -> None:
        self._index, self._folder = index, index / FOLDER

    def add(self, files: Iterable[Path]) -> None:
        for file in files:
            own = self._folder / file.name[:32]
            with suppress(FileNotFoundError):  # another process was quicker
                (own / file.parent.name).mkdir(parents=True, exist_ok=True)
                os.utime(own)  # its days are counted from this
                file.replace(own / file.parent.name / file.name)

    def restore(self, key: str) -> bool:
        """Whether anything was waiting under that hash."""
        if not os.path.isdir(own := self._folder / key):  # noqa: PTH112 (never raises)
            return False
        with suppress(OSError):  # the index may be read-only
            for file in list(own.glob("*/*")):
                if not (place := self._index / file.relative_to(own)).exists():
                    place.parent.mkdir(exist_ok=True)
                    file.replace(place)
            self.delete([key])
        return True

    def keys(self, only_overdue: bool = False) -> list[str]:
        keys, latest = [], time.time() - KEPT_DAYS * 86400
        for own in self._folder.glob(HASH_GLOB):
            with suppress(FileNotFoundError):
                keys += [own.name] if not only_overdue or own.stat().st_mtime < latest else []
        return keys

    def files(self, keys: Iterable[str]) -> list[Path]:
        return [file for key in keys for file in (self._folder / key).glob("*/*")]

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            for file in self.files([key]):
                file.unlink(missing_ok=True)
            with suppress(OSError):  # another process is adding to it
                for folder in [*(self._folder / key).iterdir(), self._folder / key]:
                    folder.rmdir()
