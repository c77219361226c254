"""An SQLite database of what the index's files hold, so that a search need not open them all.

It is a cache. A row is made from one file, and made again if that has changed. So is a missing or damaged database.
"""

import json
import logging
import os
import random
import sqlite3
import tempfile
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from whenabouts.core.errors import StorageError
from whenabouts.core.files import short_hash
from whenabouts.encoders.cache import cache_folder

log = logging.getLogger(__name__)

T = TypeVar("T")
Row = tuple[Any, ...]

_VERSION = 11  # part of the file's name
_SHARED_COLUMNS = "id INTEGER PRIMARY KEY, checksum, file TEXT UNIQUE, stamp"
_AMONG = "file IN (SELECT value FROM json_each(?))"
_ROWS_AT_ONCE = 200
_WAIT_SECONDS = 30  # for another process's write
_FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)


class Table(NamedTuple):
    """It is made when first used. A row also has its file's name, the stamp that it was made at, and a checksum."""

    name: str  # with other columns, it needs another
    columns: tuple[str, ...]
    has_words: bool = False  # a row then ends with one more value, which FTS5 searches and is never read back


VIDEOS = Table("videos", ("path", "fingerprint", "size", "modified_ns", "changed_ns", "place"))
TRACKS = Table("tracks", ("duration", "warnings", "has_objects", "is_quick"))
TAGS = Table("tags", ("tags",))


def stamp_of(file: str | Path) -> str | None:
    """Changes when the file does. None if it is missing."""
    try:
        found = os.stat(file)  # noqa: PTH116 (pathlib is slow for thousands)
    except OSError:
        return None
    return f"{found.st_size}:{found.st_mtime_ns}"


class Catalog:
    def __init__(self, index: Path) -> None:
        self.path = cache_folder() / f"catalogs-v{_VERSION}" / f"{short_hash(str(index.resolve()))[:16]}.sqlite"
        self._rows: defaultdict[Table, dict[str, tuple[str, Row]]] = defaultdict(dict)  # with their stamps
        self._generation = 0  # of the database that those rows are in
        self._lock = threading.RLock()
        self._stand_in: tempfile.TemporaryDirectory[str] | None = None

    def rows(self, table: Table, stamps: Mapping[str, str], make: Callable[[str], Row | None]) -> dict[str, Row]:
        """The row of each of these files. `make` reads one that is new or changed, and gives None if it cannot."""
        with self._lock:
            known = self._rows[table]
            if unknown := {file: stamp for file, stamp in stamps.items() if known.get(file, ("",))[0] != stamp}:
                self._repairing(lambda: self._update(table, unknown, make))
            return {file: known[file][1] for file in stamps if file in known}

    def preload(self, table: Table) -> None:
        """Quicker than asking for many rows one by one."""
        with self._lock:
            self._repairing(lambda: self._read(table, None))

    def files_with_words(
        self, table: Table, expression: str, stamps: Mapping[str, str], make: Callable[[str], Row | None]
    ) -> set[str]:
        """The files whose words match an FTS5 expression. `stamps` and `make` are as for `rows`."""

        def search() -> set[str]:
            with self._open() as database:
                if (generation := _generation_of(database)) != self._generation:  # it was begun anew
                    self._generation = generation
                    self._rows[table].clear()
            self.rows(table, stamps, make)
            with self._open(table) as database:
                words = f"{table.name}_words"
                query = f"SELECT file FROM {words} JOIN {table.name} ON id = {words}.rowid WHERE {words} MATCH ?"
                return {file for (file,) in database.execute(query, [expression])}

        with self._lock:
            return self._repairing(search)

    def keep_only(self, files: Collection[str]) -> None:
        def remove() -> None:
            with self._open() as database:
                ours = database.execute("SELECT name FROM sqlite_master WHERE instr(sql, ?)", [_SHARED_COLUMNS])
                for (name,) in ours.fetchall():
                    database.execute(f"DELETE FROM {name} WHERE NOT {_AMONG}", [json.dumps(list(files))])
                self._rows.clear()

        with self._lock:
            self._repairing(remove)

    def _update(self, table: Table, stamps: Mapping[str, str], make: Callable[[str], Row | None]) -> None:
        self._read(table, stamps)
        stale = [file for file, stamp in stamps.items() if self._rows[table].get(file, ("",))[0] != stamp]
        if len(stale) > _ROWS_AT_ONCE and table is not VIDEOS:
            log.info("Preparing %s videos for quick searches. This happens once.", f"{len(stale):,}")
        for first in range(0, len(stale), _ROWS_AT_ONCE):
            self._write(table, {file: (stamps[file], make(file)) for file in stale[first : first + _ROWS_AT_ONCE]})

    def _read(self, table: Table, files: Collection[str] | None) -> None:
        query = f"SELECT checksum, file, stamp, {', '.join(table.columns)} FROM {table.name}"
        with self._open(table) as database:
            self._generation = self._generation or _generation_of(database)
            rows = (
                database.execute(query)
                if files is None
                else database.execute(f"{query} WHERE {_AMONG}", [json.dumps(list(files))])
            )
            self._rows[table].update({row[1]: (row[2], row[3:]) for row in rows if row[0] == _checksum(row[1:])})

    def _write(self, table: Table, made: Mapping[str, tuple[str, Row | None]]) -> None:
        kept = len(table.columns)
        places = ", ".join("?" * (kept + table.has_words))
        with self._open(table) as database:
            for file, (stamp, row) in made.items():
                database.execute(f"DELETE FROM {table.name} WHERE file = ?", [file])
                if row:
                    values = _checksum((file, stamp, *row[:kept])), file, stamp, *row
                    database.execute(f"INSERT INTO {table.name} VALUES (NULL, ?, ?, ?, {places})", values)
        for file, (stamp, row) in made.items():
            self._rows[table].pop(file, None)
            if row:
                self._rows[table][file] = stamp, row[:kept]

    @contextmanager
    def _open(self, table: Table | None = None) -> Iterator[sqlite3.Connection]:
        """For one transaction, so that no connection is shared by threads or outlives a replaced file."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level="IMMEDIATE")) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # what a power cut damages is made again
            if not _generation_of(database):
                database.execute(f"PRAGMA user_version = {random.SystemRandom().randrange(1, 2**31)}")
            if table and not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table.name]).fetchone():
                database.executescript(f"BEGIN IMMEDIATE; {_schema(table)} COMMIT;")
            yield database

    def _repairing(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except _FAILURES as error:
            with suppress(*_FAILURES):
                if "locked" not in str(error):
                    self.path.unlink()
                    return work()
            log.warning("cannot use %s, so a large library is slow to search: %s", self.path, error)
        try:
            self._stand_in = tempfile.TemporaryDirectory(prefix="whenabouts-", ignore_cleanup_errors=True)
            self.path = Path(self._stand_in.name, self.path.name)
            return work()
        except _FAILURES as error:
            raise StorageError(f"cannot write {self.path}: {error}") from error


def _schema(table: Table) -> str:
    name, words = table.name, f"{table.name}_words"
    columns = ", ".join([_SHARED_COLUMNS, *table.columns, *["words"] * table.has_words])
    full_text = f"""
    CREATE VIRTUAL TABLE IF NOT EXISTS {words} USING fts5(words, content={name}, content_rowid=id, tokenize=ascii);
    CREATE TRIGGER IF NOT EXISTS add_{words} AFTER INSERT ON {name}
        BEGIN INSERT INTO {words}(rowid, words) VALUES (new.id, new.words); END;
    CREATE TRIGGER IF NOT EXISTS remove_{words} AFTER DELETE ON {name}
        BEGIN INSERT INTO {words}({words}, rowid, words) VALUES ('delete', old.id, old.words); END;
    """
    return f"CREATE TABLE IF NOT EXISTS {name} ({columns});" + full_text * table.has_words


def _generation_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _checksum(values: Row) -> int:
    """SQLite does not notice damage inside a value."""
    checksum = 0
    for value in values:
        checksum = zlib.crc32(value if isinstance(value, bytes) else ascii(value).encode(), checksum)
    return checksum
