"""Gives the tracks of videos, indexing those that are new."""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from cachetools import LRUCache

from whenabouts.core.errors import InputError, LeftOutError, StorageError, VideoError
from whenabouts.core.types import Pixels, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.library.catalog import Row, stamp_of
from whenabouts.library.selection import Source, outside_system_folders, without_moved
from whenabouts.library.store import Record, Store
from whenabouts.library.track_file import read_track, write_track
from whenabouts.media.discovery import refuse_camera_raw

log = logging.getLogger(__name__)

_KEPT_FRAMES = 40_000  # about eleven hours, in 120 MB
_MANY_VIDEOS = 100


@dataclass(frozen=True)
class Progress:
    """`seconds` of `video`, which is `number` of `count`, have been indexed."""

    video: Path
    number: int
    count: int
    seconds: float
    duration: float | None  # None if the file's header does not say
    is_speech: bool = False  # it is being transcribed


@dataclass(frozen=True)
class IndexedVideo:
    path: Path
    record: Record
    duration: float
    track_file: Path
    stamp: str  # of that file
    read: Callable[[], Track]  # a large library's tracks do not fit in memory
    offline: bool = False
    is_new: bool = False
    has_foreground: bool = False

    @property
    def id(self) -> str:
        return self.record.fingerprint

    def track(self) -> Track:
        return self.read()

    def frames(self, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
        from whenabouts.media.stills import read_stills

        return read_stills(self.path, times, longest_side)


class Library:
    def __init__(
        self,
        store: Store,
        encoder: Encoder,
        on_progress: Callable[[Progress], None] | None = None,
        may_be_read_only: bool = False,
    ) -> None:
        """With `may_be_read_only`, a video that cannot be added to the index is a fault of that video alone."""
        self._may_be_read_only = may_be_read_only
        self._store, self._encoder, self._on_progress = store, encoder, on_progress
        self._tracks = LRUCache[Path, Track](_KEPT_FRAMES, lambda track: min(len(track.times), _KEPT_FRAMES))
        self._tracks_lock = threading.Lock()

    def everything(self) -> list[Source]:
        """All that was indexed with this encoder."""
        records = outside_system_folders(without_moved(self._store.records()))
        tracked = self._store.contents_with(self._encoder.id)
        ours = [record for record in records if record.fingerprint in tracked]
        if not ours:
            raise InputError(
                f"nothing is indexed with {self._encoder.name}; name videos or folders to index them with it"
            )
        if len(ours) < len(records):
            log.warning(
                "%d indexed video(s) left out: they have no track from %s. Name their paths to index them with it",
                len(records) - len(ours),
                self._encoder.name,
            )
        return [Path(record.path) if record.is_online else record for record in ours]

    def videos(
        self, sources: Sequence[Source], on_error: Callable[[VideoError], None], rebuild: bool = False
    ) -> Iterator[IndexedVideo]:
        """A file named twice comes once."""
        self.expect(len(sources))
        seen = set()
        for number, source in enumerate(sources, 1):
            try:
                record = source if isinstance(source, Record) else self._store.look_at(source)
                if record.path not in seen:
                    seen.add(record.path)
                    yield self._open(source, record, (number, len(sources)), rebuild)
            except VideoError as error:
                on_error(error)

    def expect(self, count: int) -> None:
        """Get ready to open so many videos."""
        if count > _MANY_VIDEOS:
            self._store.catalog.preload("tracks")

    def is_new(self, path: Path) -> bool:
        """Whether it must be read to be searched. This reads nothing of it."""
        record = self._store.untouched(path)
        return not (record and self._store.track_path(record, self._encoder.id).exists())

    def video(self, path: Path, place: tuple[int, int] = (1, 1)) -> IndexedVideo:
        return self._open(path, self._store.look_at(path), place, rebuild=False)

    def _open(self, source: Source, record: Record, place: tuple[int, int], rebuild: bool) -> IndexedVideo:
        file = self._store.track_path(record, self._encoder.id)
        path, offline = (Path(record.path), True) if isinstance(source, Record) else (source, False)

        def track() -> Track:
            if stored := self._stored(file):
                return stored
            if offline or self._store.look_at(path).fingerprint != record.fingerprint:
                state = "offline" if offline else "changed"
                raise VideoError(f"{path}: {state}, and the index has no track of it from {self._encoder.name}")
            return self._build(path, file, place)

        if not offline:
            refuse_camera_raw(path)
        known = None if rebuild and not offline else self._describe(file)
        if not known:
            track() if offline else self._build(path, file, place)
        if not (described := known or self._describe(file)):
            raise StorageError(f"cannot read back {file}")
        stamp, duration, warnings, has_foreground = described
        if not offline:
            with suppress(StorageError) if known and self._may_be_read_only else nullcontext():
                self._store.remember(record)
        for warning in json.loads(warnings):
            log.warning("%s: %s", path, warning)
        return IndexedVideo(path, record, duration, file, stamp, track, offline, not known, bool(has_foreground))

    def _stored(self, file: Path) -> Track | None:
        with self._tracks_lock:
            if track := self._tracks.get(file) or read_track(file):
                self._tracks[file] = track
        return track

    def _describe(self, file: Path) -> Row | None:
        """A track's stamp, duration and warnings, and whether it has a foreground. None if it is missing or damaged."""

        def read(name: str) -> Row | None:
            if not (track := self._stored(file)):
                return None
            return track.duration, json.dumps(track.warnings), int(track.foreground is not None)

        stamp = stamp_of(file)
        row = self._store.catalog.rows("tracks", {file.name: stamp}, read).get(file.name) if stamp else None
        return row and (stamp, *row)

    def _build(self, path: Path, file: Path, place: tuple[int, int]) -> Track:
        from whenabouts.library.indexing import build_track  # loads PyAV, which a search can do without

        def report(seconds: float, duration: float | None) -> None:
            if self._on_progress:
                self._on_progress(Progress(path, *place, seconds, duration))

        with self._storing(path):
            self._store.check_writable()
        track = build_track(path, self._encoder, report)
        with self._storing(path):
            write_track(file, track, self._encoder.name)
        # Read back, so that the first search sees the same rounded vectors as later ones.
        with self._tracks_lock:
            self._tracks.pop(file, None)
        if not (stored := self._stored(file)):
            raise StorageError(f"cannot read back {file}")
        return stored

    @contextmanager
    def _storing(self, video: Path) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            if not self._may_be_read_only:
                raise
            raise LeftOutError(f"{video}: left out, since it is not indexed yet: {error}") from error
