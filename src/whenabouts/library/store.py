"""The index folder: a record for each path, and a track for each content and encoder.

Every file is written by atomic rename and none is shared between videos, so no locks are needed.
Paths are often plain strings here, since pathlib's cost shows in a large library.
"""

# ruff: noqa: PTH112, PTH113, PTH116, PTH120, PTH123, PTH208

import errno
import fnmatch
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from stat import S_ISREG

from platformdirs import user_data_path

from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.files import check_folder_writable, fingerprint, short_hash, write_atomically, writing_to
from whenabouts.library import track_file
from whenabouts.library.catalog import Catalog, Row, stamp_of

RECORD_VERSION = 1
TAGS_SUFFIX = ".tags.json"
_HASH = "[0-9a-f]" * 32  # as a glob, so that a user's own files in the folder are never taken for ours
_opened: set[Path] = set()  # so that `save` spares the videos of an index that only `find` was told of


@dataclass(frozen=True)
class Record:
    """What was at a path when it was last seen."""

    path: str
    fingerprint: str
    size: int
    modified_ns: int
    changed_ns: int
    device: int

    def as_row(self) -> Row:
        """SQLite's text must be Unicode, and its integers are too small for some systems' devices."""
        return os.fsencode(self.path), self.fingerprint, *self.state, str(self.device)

    @classmethod
    def from_row(cls, row: Row) -> "Record":
        path, content, size, modified_ns, changed_ns, device = row
        return cls(os.fsdecode(path), content, size, modified_ns, changed_ns, int(device))

    @property
    def state(self) -> tuple[int, int, int]:
        return self.size, self.modified_ns, self.changed_ns

    def is_of(self, stat: os.stat_result) -> bool:
        return (*self.state, self.device) == (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_dev)

    @property
    def is_online(self) -> bool:
        return os.path.isfile(self.path)  # Path.is_file raises on a dead network share

    @property
    def is_deleted(self) -> bool:
        """The file is gone though its folder is there, on the same drive. Otherwise it may be unplugged."""
        try:
            return not self.is_online and Path(self.path).parent.stat().st_dev == self.device
        except OSError:
            return False


class Store:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder).expanduser() if folder else _default_folder()
        if self.folder.is_file():
            raise StorageError(f"the index must be a folder, and {self.folder} is a file")
        self.catalog = Catalog(self.folder)
        self._records: dict[str, Record | None] = {}  # as last read or written, by path
        self._track_named = cache((self.folder / "tracks").joinpath)
        self._has_no_links = cache(lambda folder: os.path.realpath(folder) == folder)
        _opened.add(self.folder.absolute())

    def track_path(self, record: Record, encoder_id: str) -> Path:
        return self._track_named(f"{record.fingerprint}-{encoder_id}{track_file.SUFFIX}")

    def tags_path(self, content: str) -> Path:
        return self.folder / "tags" / f"{content}{TAGS_SUFFIX}"

    def checkpoint_path(self, record: Record, encoder_id: str) -> Path:
        """By the video's path, since the content of a recording changes as it grows."""
        return self.folder / "unfinished" / f"{short_hash(record.path)}-{encoder_id}{track_file.SUFFIX}"

    def checkpoints(self) -> list[Path]:
        return sorted(self.folder.glob(f"unfinished/{_HASH}-*{track_file.SUFFIX}"))

    def tracks(self) -> dict[str, list[Path]]:
        """Track files by the fingerprint of their video."""
        found: dict[str, list[Path]] = {}
        for path in sorted(self.folder.glob(f"tracks/{_HASH}-*{track_file.SUFFIX}")):
            found.setdefault(path.name.partition("-")[0], []).append(path)
        return found

    def contents_with(self, encoder_id: str) -> set[str]:
        """The fingerprints that have a track from that encoder."""
        ending = f"-{encoder_id}{track_file.SUFFIX}"
        return {name.removesuffix(ending) for name in self.names_in("tracks") if name.endswith(ending)}

    def records(self) -> Iterator[Record]:
        rows = self._catalogued(fnmatch.filter(self.names_in("videos"), f"{_HASH}.json"))
        records = sorted(map(Record.from_row, rows), key=lambda record: record.path)
        self._records.update({record.path: record for record in records})
        return iter(records)

    def is_empty(self) -> bool:
        files = (self.folder / "videos" / name for name in self.names_in("videos"))
        return not any(_read_record(file) for file in files if file.match(f"{_HASH}.json"))

    def look_at(self, path: Path) -> Record:
        """The record for the file as it is now. An untouched file is not read."""
        try:
            known = self._records.get(name := str(path))
            if known and known.is_of(os.lstat(name)) and self._has_no_links(os.path.dirname(name)):
                return known
            real = os.path.realpath(path, strict=True)
            stat = os.stat(real)
            if not S_ISREG(stat.st_mode):
                raise VideoError(f"{path}: not a regular file")
            known = self._known(real, stat)
            content = known.fingerprint if known else fingerprint(Path(real))
        except OSError as error:
            why = "a link that leads back to itself" if error.errno == errno.ELOOP else error.strerror
            raise VideoError(f"{path}: {why}") from error
        return Record(real, content, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_dev)

    def untouched(self, path: Path) -> Record | None:
        """Its record, if the file has not changed since that was made."""
        try:
            return self._known(os.path.realpath(path), path.stat())
        except OSError:
            return None

    def remembered(self, record: Record) -> Record | None:
        """What was at its path when that was last indexed."""
        return _read_record(self._record_path(record.path))

    def has_indexed(self, path: Path) -> bool:
        """Whether a video was indexed at this path, or with this content under another name."""
        if self._record_path(os.path.realpath(path)).exists():
            return True
        if not (names := self.names_in("tracks")):
            return False
        prefix = f"{self.look_at(path).fingerprint}-"
        return any(name.startswith(prefix) for name in names)

    def owns(self, path: Path) -> bool:
        """Whether it is one of the index's own files."""
        real = path.resolve()
        names = f"videos/{_HASH}.json", f"tags/{_HASH}{TAGS_SUFFIX}", f"tracks/{_HASH}-*{track_file.SUFFIX}"
        return any(map(real.match, names)) and real.parents[1] == self.folder.resolve()

    def check_writable(self) -> None:
        """Before the long work whose result would be stored."""
        with writing_to(self.folder):
            check_folder_writable(self.folder / "tracks")

    def remember(self, record: Record) -> None:
        if self._records.get(record.path) != record:
            content = json.dumps({"version": RECORD_VERSION, **asdict(record)})
            write_atomically(self._record_path(record.path), content.encode())
            self._records[record.path] = record
            self._catalogued([self._record_path(record.path).name])

    def forget(self, record: Record) -> None:
        with writing_to(self.folder):
            self._record_path(record.path).unlink(missing_ok=True)
        self._records.pop(record.path, None)

    def tidy_catalog(self) -> None:
        """Remove the rows of files that are gone."""
        self.catalog.keep_only([*self.names_in("videos"), *self.names_in("tracks"), *self.names_in("tags")])

    def _catalogued(self, names: Iterable[str]) -> Iterable[Row]:
        folder = f"{self.folder}{os.sep}videos{os.sep}"
        stamps = {name: stamp for name in names if (stamp := stamp_of(folder + name))}

        def read(name: str) -> Row | None:
            return record.as_row() if (record := _read_record(folder + name)) else None

        return self.catalog.rows("videos", stamps, read).values()

    def _known(self, real: str, stat: os.stat_result) -> Record | None:
        state = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        record = self._records.get(real)
        if not record or record.state != state:  # another process may have seen it since
            record = self._records[real] = _read_record(self._record_path(real))
        return record if record and record.state == state else None

    def names_in(self, subfolder: str) -> list[str]:
        return os.listdir(folder) if (folder := self.folder / subfolder).is_dir() else []

    def _record_path(self, video: str) -> Path:
        return self.folder / "videos" / f"{short_hash(video)}.json"


def known_stores() -> list[Store]:
    """The default index, and each that this process has opened."""
    return [Store(folder) for folder in {_default_folder().absolute(), *_opened} if os.path.isdir(folder)]


def _default_folder() -> Path:
    chosen = os.environ.get("WHENABOUTS_INDEX")
    return Path(chosen).expanduser() if chosen else user_data_path("whenabouts", appauthor=False) / "index"


def _read_record(path: str | Path) -> Record | None:
    """None if it is missing or damaged: the video is then recognised by its content when next seen."""
    try:
        with open(path, "rb", buffering=0) as file:
            fields = json.loads(file.read())
        if fields.pop("version") > RECORD_VERSION:
            raise StorageError(f"{path} was written by a newer Whenabouts; upgrade to read it")
        record = Record(**fields)
        is_whole = record.path and "\0" not in record.path and re.fullmatch("[0-9a-f]{32}", record.fingerprint)
        return (
            record if is_whole and all(abs(number) < 2**63 for number in record.state) and record.device >= 0 else None
        )
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
