"""Gives the tracks of videos, indexing those that are new."""

import json
import logging
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache

from whenabouts.core.addresses import address_of, file_of
from whenabouts.core.errors import InputError, LeftOutError, StorageError, VideoError
from whenabouts.core.photos import is_photo
from whenabouts.core.progress import Progress
from whenabouts.core.types import Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.job import Job, Pass
from whenabouts.media.discovery.video_files import refuse_camera_raw
from whenabouts.media.metadata.capture import read_capture
from whenabouts.store.captures import stream_hashes, tags_of
from whenabouts.store.catalog import TAGS, TRACKS, Row, stamp_of
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.named_videos import PathOrRecord, outside_system_folders, without_moved
from whenabouts.store.store import Record, Store
from whenabouts.store.track_file import read_track
from whenabouts.store.upkeep import forget_deleted, release_replaced, tidy

if TYPE_CHECKING:
    from whenabouts.indexing.read_ahead import Work

log = logging.getLogger(__name__)

_KEPT_FRAMES = 40_000  # about eleven hours, in 120 MB
_MANY_VIDEOS = 100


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
        self._tracks = LRUCache[tuple[Path, str | None], Track](
            _KEPT_FRAMES, lambda track: min(_count_of_vectors(track), _KEPT_FRAMES)
        )
        self._tracks_lock = threading.Lock()
        self._added_to: set[Path] = set()  # folders with new videos, where a recorder may have deleted old ones

    def everything(self, with_photos: bool = True) -> list[PathOrRecord]:
        """All that was indexed with this encoder, and has not been deleted."""
        online = {record: record.is_online for record in self._store.records()}
        if deleted := [record for record, is_online in online.items() if not is_online and record.is_drive_here]:
            forget_deleted(self._store, deleted)
            online = {record: record.is_online for record in self._store.records() if not record.is_deleted}
            if not online:
                return []
        records = outside_system_folders(without_moved(online))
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
        paths = {record.path for record in ours if online[record]}  # a file gives its other cameras when it is opened
        ours = [record for record in ours if with_photos or not is_photo(record.path)]
        ours = [record for record in ours if (file := file_of(record.path)) == record.path or file not in paths]
        return [Path(record.path) if online[record] else record for record in ours]

    def videos(
        self, sources: Sequence[PathOrRecord], on_error: Callable[[VideoError], None], how: Pass = Pass.FULL
    ) -> Generator[IndexedVideo]:
        """A file named twice comes once. One that holds several cameras gives a video for each."""
        self.expect(len(sources))
        seen = set()

        def opened(job: Job) -> Iterator[IndexedVideo]:
            for at, source in enumerate(job.sources):
                try:
                    if (record := self._record(source)).path not in seen:
                        seen.add(record.path)
                        yield (video := self._open(job, at, record))
                        if video.other_cameras:
                            with closing(Job(video.other_cameras, how)) as further:
                                yield from opened(further)
                except VideoError as error:
                    on_error(error)

        with self.job(sources, how) as job:
            yield from opened(job)

    @contextmanager
    def job(self, sources: Sequence[PathOrRecord], how: Pass) -> Iterator[Job]:
        """For `open`, which takes the sources in their order."""
        with closing(Job(sources, how)) as job:
            yield job
        added_to, self._added_to = self._added_to, set()
        tidy(self._store, added_to)

    def open(self, job: Job, at: int) -> IndexedVideo:
        return self._open(job, at, self._record(job.sources[at]))

    def video(self, path: Path) -> IndexedVideo:
        with closing(Job([path], Pass.FULL)) as job:
            return self.open(job, 0)

    def expect(self, count: int) -> None:
        """Get ready to open so many videos."""
        if count > _MANY_VIDEOS:
            self._store.preload_records()
            self._store.catalog.preload(TRACKS)
            self._store.catalog.preload(TAGS)

    def is_new(self, path: Path, how: Pass = Pass.FULL) -> bool:
        """Whether it must be read. This reads nothing of it."""
        if how is Pass.AGAIN or not (record := self._store.untouched(path)):
            return True
        file = self._store.track_path(record, self._encoder.id)
        return not self._suffices(self._describe(file), how) if how is Pass.FULL else not file.exists()

    def _record(self, source: PathOrRecord) -> Record:
        return source if isinstance(source, Record) else self._store.look_at(source)

    def _open(self, job: Job, at: int, record: Record) -> IndexedVideo:
        file, source = self._store.track_path(record, self._encoder.id), job.sources[at]
        path, offline = (Path(record.path), True) if isinstance(source, Record) else (source, False)

        def track() -> Track:
            if stored := self._stored(file):
                return stored
            if offline or self._store.look_at(path).fingerprint != record.fingerprint:
                state = "offline" if offline else "changed"
                raise VideoError(f"{path}: {state}, and the index has no track of it from {self._encoder.name}")
            with closing(Job([path], Pass.FULL)) as again:
                self._build(again, 0, path, record)
            if not (stored := self._stored(file)):
                raise StorageError(f"cannot read back {file}")
            return stored

        if not offline:
            refuse_camera_raw(path)
        if not (known := self._describe(file)) and self._store.trash.restore(record.fingerprint):
            known = self._describe(file)
        is_new = not offline and (job.has_begun(file) or not self._suffices(known, job.how))
        if is_new:
            self._build(job, at, path, record)
            self._added_to.add(record.root)
        elif not known:
            track()
        if not (described := self._describe(file) if is_new or not known else known):
            raise StorageError(f"cannot read back {file}")
        stamp, duration, warnings, has_objects, is_quick = described
        if not offline:
            with suppress(StorageError) if not is_new and self._may_be_read_only else nullcontext():
                if replaced := self._store.remember(record):
                    release_replaced(self._store, replaced)
        for warning in (faults := tuple(json.loads(warnings))):
            log.warning("%s: %s", path, warning)
        tags = tags_of(self._store, record, offline, stamp)
        others = () if offline else filter(str.isdigit, tags.get("other_cameras", "").split())
        return IndexedVideo(
            path,
            record,
            duration,
            file,
            stamp,
            track,
            capture=read_capture(record.path, tags, duration),
            opening=tags.get("opening"),
            hashes=cache(partial(stream_hashes, self._store, record, offline)),
            other_cameras=tuple(address_of(path, int(number)) for number in others),
            warnings=faults,
            offline=offline,
            is_new=is_new,
            has_objects=bool(has_objects),
            is_quick=bool(is_quick),
        )

    @staticmethod
    def _suffices(described: Row | None, how: Pass) -> bool:
        return described is not None and how is not Pass.AGAIN and not (described[-1] and how is Pass.FULL)

    def _stored(self, file: Path) -> Track | None:
        key = file, stamp_of(file)  # a quick track is replaced when it is completed
        with self._tracks_lock:
            if track := self._tracks.get(key) or read_track(file):
                self._tracks[key] = track
        return track

    def _describe(self, file: Path) -> Row | None:
        """A track's stamp, and its row in the catalog. None if it is missing or damaged."""

        def read(name: str) -> Row | None:
            if not (track := self._stored(file)):
                return None
            return track.duration, json.dumps(track.warnings), int(track.objects is not None), int(track.is_quick)

        stamp = stamp_of(file)
        row = self._store.catalog.rows(TRACKS, {file.name: stamp}, read).get(file.name) if stamp else None
        return row and (stamp, *row)

    def _build(self, job: Job, at: int, path: Path, record: Record) -> None:
        from whenabouts.indexing.read_ahead import ReadAhead  # loads PyAV, which a search can do without

        def report(seconds: float, duration: float | None, left: float | None) -> None:
            if self._on_progress:
                self._on_progress(Progress(path, at + 1, len(job.sources), seconds, duration, seconds_left=left))

        with self._storing(path):
            self._store.check_writable()
            self._encoder.load_frames()  # in this thread, which may have chosen a GPU
            if not job.read_ahead:
                later = (one for one in job.sources[at + 1 :] if isinstance(one, Path) and self.is_new(one, job.how))
                job.read_ahead = ReadAhead(dict.fromkeys([path, *later]), partial(self._needed_work, job.how))
            job.read_ahead.finish(path, *self._work(job.how, path, record), report)

    def _needed_work(self, how: Pass, path: Path) -> "tuple[Path, Work] | None":
        refuse_camera_raw(path)
        file, work = self._work(how, path, self._store.look_at(path))
        return None if self._suffices(self._describe(file), how) else (file, work)

    def _work(self, how: Pass, path: Path, record: Record) -> "tuple[Path, Work]":
        from whenabouts.indexing.track_writer import index_video

        work = partial(index_video, self._store, self._encoder, path, record, how is Pass.AGAIN, how is Pass.QUICK)
        return self._store.track_path(record, self._encoder.id), work

    @contextmanager
    def _storing(self, video: Path) -> Iterator[None]:
        try:
            yield
        except StorageError as error:
            if not self._may_be_read_only:
                raise
            raise LeftOutError(f"{video}: left out, since it is not indexed yet: {error}") from error


def _count_of_vectors(track: Track) -> int:
    return len(track.times) + (len(track.objects.vectors) if track.objects else 0)
