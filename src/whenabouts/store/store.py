"""The index folder: a record for each path, and a track for each content and encoder.

Every file is written by atomic rename and none is shared between videos, so no locks are needed.
Paths are often plain strings here, since pathlib's cost shows in a large library.
"""

# ruff: noqa: PTH112, PTH113, PTH116, PTH120, PTH123, PTH208

import errno
import fnmatch
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from stat import S_ISREG

from platformdirs import user_data_path

from whenabouts.core.addresses import address_of, file_of, split_address
from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.files import (
    HASH_GLOB,
    check_folder_writable,
    is_hash,
    refuse_newer,
    short_hash,
    write_atomically,
    writing_to,
)
from whenabouts.store import track_file
from whenabouts.store.catalog import VIDEOS, Catalog, Row, stamp_of
from whenabouts.store.editions import Edition, Editions
from whenabouts.store.trash import Trash
from whenabouts.store.volumes import UNKNOWN, folder_mark

RECORD_VERSION = 2
TAGS_SUFFIX = ".tags.json"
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
    folders: tuple[str, ...] = ()  # the marks of its folder and those above, up to the one that the user named

    def as_row(self) -> Row:
        """SQLite's text must be Unicode, and its integers are too small for some systems' devices."""
        return os.fsencode(self.path), self.fingerprint, *self.state, " ".join([str(self.device), *self.folders])

    @classmethod
    def from_row(cls, row: Row) -> "Record":
        path, content, size, modified_ns, changed_ns, place = row
        device, *folders = place.split()
        return cls(os.fsdecode(path), content, size, modified_ns, changed_ns, int(device), tuple(folders))

    def of_stream(self, number: int) -> "Record":
        """Each further camera in a file is a video of its own."""
        if number == 1:
            return self
        path, content = address_of(Path(self.path), number), short_hash(f"{self.fingerprint} {number}")
        return replace(self, path=str(path), fingerprint=content)

    @property
    def edition(self) -> Edition:
        return Edition(self.fingerprint, None, self.modified_ns, self.changed_ns)

    @property
    def root(self) -> Path:
        """The folder that it was found under."""
        return Path(self.path).parents[: max(len(self.folders), 1)][-1]

    @property
    def state(self) -> tuple[int, int, int]:
        return self.size, self.modified_ns, self.changed_ns

    def is_of(self, stat: os.stat_result) -> bool:
        return (*self.state, self.device) == (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_dev)

    @property
    def is_online(self) -> bool:
        return os.path.isfile(file_of(self.path))  # Path.is_file raises on a dead network share

    @property
    def is_deleted(self) -> bool:
        return not self.is_online and self.is_drive_here

    @property
    def is_drive_here(self) -> bool:
        """Whether what is left of its folders is what it lay in. Otherwise it may be unplugged, or on another card."""
        parents = Path(self.path).parents
        if not self.folders:  # a version 1 record knows only its device
            return folder_mark(parents[0], self.device) != UNKNOWN
        for folder, mark in zip(parents, self.folders, strict=False):
            try:
                os.stat(folder)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return False
            return mark == folder_mark(folder, self.device) != UNKNOWN and os.access(folder, os.X_OK)
        return False


class Store:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder).expanduser() if folder else _default_folder()
        if self.folder.is_file():
            raise StorageError(f"the index must be a folder, and {self.folder} is a file")
        self.catalog, self.trash, self.editions = Catalog(self.folder), Trash(self.folder), Editions(self.folder)
        self.named: set[str] = set()
        self.served: Collection[Path] | None = None  # a server's folders, out of which no link to subtitles may lead
        self._levels = cache(self._levels_to_named)
        self._records: dict[str, Record | None] = {}  # as last read or written, by path
        self._has_listed = False
        self._track_named = cache((self.folder / "tracks").joinpath)
        self._has_no_links = cache(lambda folder: os.path.realpath(folder) == folder)
        _opened.add(self.folder.absolute())

    def note_named(self, folder: Path) -> None:
        """A folder that the user named. While it is there, a subfolder that has gone counts as deleted."""
        if (real := os.path.realpath(folder)) not in self.named:
            self.named.add(real)
            self._levels.cache_clear()

    def track_path(self, record: Record, encoder_id: str) -> Path:
        return self._track_named(f"{record.fingerprint}-{encoder_id}{track_file.SUFFIX}")

    def tags_path(self, content: str) -> Path:
        return self.folder / "tags" / f"{content}{TAGS_SUFFIX}"

    def checkpoint_path(self, record: Record, encoder_id: str) -> Path:
        """By the video's path, since the content of a recording changes as it grows."""
        return self.folder / "unfinished" / f"{short_hash(record.path)}-{encoder_id}{track_file.SUFFIX}"

    def checkpoints(self, of: Iterable[Record] | None = None) -> list[Path]:
        files = sorted(self.folder.glob(f"unfinished/{HASH_GLOB}-*{track_file.SUFFIX}"))
        keys = {short_hash(record.path) for record in of or ()}
        return [file for file in files if of is None or file.name.partition("-")[0] in keys]

    def files_of(self, contents: Collection[str]) -> list[Path]:
        """Their tracks, transcripts, text and tags."""
        names = [name for name in self.names_in("tracks") if name.partition("-")[0] in contents]
        tracks = [self.folder / "tracks" / name for name in names if name.endswith(track_file.SUFFIX)]
        return tracks + [file for file in map(self.tags_path, contents) if file.exists()]

    def tracks(self) -> dict[str, list[Path]]:
        """Track files by the fingerprint of their video."""
        found: dict[str, list[Path]] = {}
        for path in sorted(self.folder.glob(f"tracks/{HASH_GLOB}-*{track_file.SUFFIX}")):
            found.setdefault(path.name.partition("-")[0], []).append(path)
        return found

    def contents_with(self, encoder_id: str) -> set[str]:
        """The fingerprints that have a track from that encoder."""
        ending = f"-{encoder_id}{track_file.SUFFIX}"
        return {name.removesuffix(ending) for name in self.names_in("tracks") if name.endswith(ending)}

    def records(self) -> Iterator[Record]:
        rows = self._catalogued(fnmatch.filter(self.names_in("videos"), f"{HASH_GLOB}.json"))
        records = sorted(map(Record.from_row, rows), key=lambda record: record.path)
        self._records.update({record.path: record for record in records})
        self._has_listed = True
        return iter(records)

    def preload_records(self) -> None:
        """Quicker than reading many from their files."""
        if not self._has_listed:
            self.records()

    def displaced(self) -> list[Record]:
        """Of videos on a card that is away, at whose paths another card has videos of its own."""
        return list(filter(None, map(_read_record, sorted(self.folder.glob(f"displaced/{HASH_GLOB}.json")))))

    def is_empty(self) -> bool:
        files = (self.folder / "videos" / name for name in self.names_in("videos"))
        return not any(_read_record(file) for file in files if file.match(f"{HASH_GLOB}.json"))

    def look_at(self, path: Path) -> Record:
        """The record for the file as it is now. An untouched file is not read, and a pruned one is restored."""
        file, stream = split_address(path)
        if stream > 1:
            self.trash.restore((record := self.look_at(file).of_stream(stream)).fingerprint)
            return record
        try:
            known, folder = self._records.get(name := str(path)), os.path.dirname(name)
            if known and self._is_current(known, os.lstat(name)) and self._has_no_links(folder):
                return known
            real = os.path.realpath(path, strict=True)
            stat = os.stat(real)
            if not S_ISREG(stat.st_mode):
                raise VideoError(f"{path}: not a regular file")
            known, before = self._known(real, stat), self._records.get(real)
            if known and self._is_current(known, stat):
                return known
            edition = before.edition if before else None
            content = known.fingerprint if known else self.editions.content_of(Path(real), stat, edition)
        except OSError as error:
            why = "a link that leads back to itself" if error.errno == errno.ELOOP else error.strerror
            raise VideoError(f"{path}: {why}") from error
        self.trash.restore(content)
        levels = max(self._levels(os.path.dirname(real)), len(before.folders) if before else 0, 1)
        marks = tuple(folder_mark(folder, stat.st_dev) for folder in Path(real).parents[:levels])
        return Record(real, content, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_dev, marks)

    def untouched(self, path: Path) -> Record | None:
        """Its record, if the file has not changed since that was made."""
        file, stream = split_address(path)
        try:
            return (known := self._known(os.path.realpath(file), file.stat())) and known.of_stream(stream)
        except OSError:
            return None

    def remembered(self, record: Record) -> Record | None:
        """What was at its path when that was last indexed."""
        return _read_record(self._record_path(record.path))

    def has_record(self, path: Path) -> bool:
        return self._record_path(os.path.realpath(path)).exists()

    def has_indexed(self, path: Path) -> bool:
        """Whether a video was indexed at this path, or with this content under another name."""
        if self.has_record(path):
            return True
        if not (names := self.names_in("tracks")):
            return False
        prefix = f"{self.look_at(path).fingerprint}-"
        return any(name.startswith(prefix) for name in names)

    def check_writable(self) -> None:
        """Before the long work whose result would be stored."""
        with writing_to(self.folder):
            check_folder_writable(self.folder / "tracks")

    def remember(self, record: Record) -> Record | None:
        """Gives the record that it replaces, if that was of another content."""
        if self._records.get(record.path) == record:
            return None
        before = self.remembered(record)
        replaced = before if before and before.fingerprint != record.fingerprint else None
        if replaced and replaced.folders and not replaced.is_drive_here:
            _write_record(self._displaced_path(replaced), replaced)
        is_news = not before or replace(before, folders=record.folders) != record
        with nullcontext() if is_news else suppress(StorageError), writing_to(self.folder):  # it may be read-only
            _write_record(self._record_path(record.path), record)
            self._displaced_path(record).unlink(missing_ok=True)
        self._records[record.path] = record
        self._catalogued([self._record_path(record.path).name])
        return replaced

    def move(self, moved: Mapping[Record, Record]) -> None:
        """Remember videos at their new places, under the folders that the old ones were found in."""
        for old, new in moved.items():
            self.note_named(old.root)
            self.remember(self.look_at(Path(new.path)))

    def forget(self, record: Record) -> None:
        """A record that has since taken its place stays."""
        with writing_to(self.folder):
            self._displaced_path(record).unlink(missing_ok=True)
            if self.remembered(record) == record:
                self._record_path(record.path).unlink(missing_ok=True)
                self._records.pop(record.path, None)

    def drop_leftovers(self) -> None:
        """Remove the catalog's rows and the editions of files that are gone."""
        tracks = self.names_in("tracks")
        self.catalog.keep_only([*self.names_in("videos"), *tracks, *self.names_in("tags")])
        self.editions.keep_only({name.partition("-")[0] for name in tracks}.union(self.trash.keys()))

    def _is_current(self, record: Record, stat: os.stat_result) -> bool:
        return record.is_of(stat) and len(record.folders) >= self._levels(os.path.dirname(record.path))

    def _levels_to_named(self, folder: str) -> int:
        """How many folders there are from this to the outermost that was named. 0 if it lies in none."""
        above = enumerate((Path(folder), *Path(folder).parents), 1) if self.named else ()
        return max((level for level, one in above if str(one) in self.named), default=0)

    def _catalogued(self, names: Iterable[str]) -> Iterable[Row]:
        folder = f"{self.folder}{os.sep}videos{os.sep}"
        stamps = {name: stamp for name in names if (stamp := stamp_of(folder + name))}

        def read(name: str) -> Row | None:
            return record.as_row() if (record := _read_record(folder + name)) else None

        return self.catalog.rows(VIDEOS, stamps, read).values()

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

    def _displaced_path(self, record: Record) -> Path:
        return self.folder / "displaced" / f"{short_hash(record.path + record.fingerprint)}.json"


def known_indexes() -> set[Path]:
    """The default index, and each that this process has opened. They may not exist yet."""
    return {_default_folder().absolute(), *_opened}


def known_stores() -> list[Store]:
    return [Store(folder) for folder in known_indexes() if os.path.isdir(folder)]


def _default_folder() -> Path:
    chosen = os.environ.get("WHENABOUTS_INDEX")
    return Path(chosen).expanduser() if chosen else user_data_path("whenabouts", appauthor=False) / "index"


def _write_record(file: Path, record: Record) -> None:
    write_atomically(file, json.dumps({"version": RECORD_VERSION, **asdict(record)}).encode())


def _read_record(path: str | Path) -> Record | None:
    """None if it is missing or damaged: the video is then recognised by its content when next seen."""
    try:
        with open(path, "rb", buffering=0) as file:
            fields = json.loads(file.read())
        refuse_newer(path, fields.pop("version"), RECORD_VERSION)
        record = Record(**fields | {"folders": tuple(" ".join(fields.get("folders", ())).split())})
        is_whole = Path(record.path).name and "\0" not in record.path and is_hash(record.fingerprint)
        return (
            record if is_whole and all(abs(number) < 2**63 for number in record.state) and record.device >= 0 else None
        )
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
