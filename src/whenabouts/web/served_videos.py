"""The videos that a server was given. They follow what is in its folders."""

import logging
import os
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError, NotFoundError, VideoError, WhenaboutsError
from whenabouts.core.types import Line, Match, Moment, Span
from whenabouts.core.wording import listed
from whenabouts.encoders.encoder import Encoder
from whenabouts.export.exact_ends import ChosenMatch
from whenabouts.export.parts import by_file
from whenabouts.export.pieces import padded
from whenabouts.indexing.folder_watcher import FolderWatcher, Listed
from whenabouts.indexing.library import Library
from whenabouts.labels.whereabouts import Whereabouts
from whenabouts.search.chapters.listing import list_chapters
from whenabouts.search.ranking import Results
from whenabouts.sources.registry import Options, open_sources
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.named_videos import PathOrRecord, select
from whenabouts.store.recordings import Recording, recordings_of
from whenabouts.store.store import Store
from whenabouts.web.entries import Entry
from whenabouts.web.indexer import Indexer

log = logging.getLogger(__name__)

_ROUNDING_SECONDS = 0.0011


class ServedVideos:
    def __init__(
        self,
        paths: Sequence[Path],
        store: Store,
        encoder: Encoder,
        options: Options,
        follows_links: bool = True,
        photos: bool | None = None,
    ) -> None:
        """With no `paths`, all that is indexed. Only a link that is there at the start may lead out of them."""
        store.served, self._photos = paths, photos
        self.store, self._paths, self._library = store, paths, Library(store, encoder)
        self._sources = {one.name: one for one in open_sources(store, {}, None, True)}
        self.indexer = Indexer(lambda: self.entries, self._add_other_cameras, store, encoder, options)
        self.problems: list[str] = []  # with its folders
        self._errors: list[WhenaboutsError] = []
        self._entries: dict[Path, Entry] = {}  # these two are replaced whole, so that readers need no lock
        self._by_id: dict[str, Entry] = {}
        self._replacing = threading.Lock()
        self._places: tuple[list[IndexedVideo], dict[Path, tuple[Recording, int]]] = [], {}
        self._last_seen = {Path(record.path): record.fingerprint for record in store.records()}
        self._watcher = FolderWatcher(paths or [store.folder], self._list)
        self._stopping, self._thread = threading.Event(), threading.Thread(target=self._follow, daemon=True)
        files = self._watcher.look()
        self._roots = {Path(os.path.realpath(path)) for path in paths}
        self._roots |= _link_targets(paths, filter(self._leads_out, files)) if follows_links else set()
        self._update(files)

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    @property
    def videos(self) -> list[IndexedVideo]:
        return [video for entry in self.entries if (video := entry.video)]

    def id_of(self, path: Path) -> str | None:
        return entry.id if (entry := self._entries.get(path)) else None

    def entry(self, id_: str) -> Entry:
        if not (entry := self._by_id.get(id_)):
            raise NotFoundError("this server was not given that video, or it is gone")
        return entry

    def video(self, id_: str) -> IndexedVideo:
        entry = self.entry(id_)
        if not (video := entry.video):
            raise InputError(entry.error or f"{entry.path.name} is not indexed yet")
        self.check([entry.path])
        return video

    def online(self, id_: str) -> IndexedVideo:
        if (video := self.video(id_)).offline:
            raise VideoError(f"{video.path.name} is offline; connect its drive to see it")
        return video

    def check(self, paths: Iterable[Path]) -> None:
        """A change on a share is noticed late, so each file is looked at before anything of it is given out."""
        if stale := [path for path in paths if not ((one := self._entries.get(path)) and one.is_current())]:
            for entry in filter(None, map(self._entries.get, stale)):
                self._note_content(entry)
                entry.video, entry.state, entry.is_copying, entry.is_dropped = None, "waiting", True, True
            self._watcher.look_soon()
            raise VideoError(f"{stale[0].name} has changed or is gone")

    def places(self) -> dict[Path, tuple[Recording, int]]:
        """The recording of each video that is ready, and its place in that."""
        videos, (known, places) = self.videos, self._places
        if list(map(id, videos)) != list(map(id, known)):
            places = {file.path: (one, at) for one in recordings_of(videos) for at, file in enumerate(one.files)}
            self._places = videos, places
        return places

    def whereabouts(self) -> Whereabouts:
        return Whereabouts(self.videos, self._last_seen)

    def cameras(self) -> dict[Path, str]:
        """For each video that is ready, the id of the first from the same camera. A nameless one is one recording."""
        firsts, cameras = dict[object, Path](), {}
        for path, (recording, _) in self.places().items():
            capture = recording.files[0].capture
            first = firsts.setdefault((capture.camera, capture.series) if capture.camera else recording, path)
            cameras[path] = self.id_of(first) or ""
        return cameras

    def match(self, id_: str, query: str, span: Span, score: float = 1.0, padding: float = 0.0) -> Match:
        """A span that the user chose. It may go on in the camera's next files, as far as those are still there."""
        video = self.video(id_)
        recording, at = self.places().get(video.path) or (Recording([video]), 0)
        start, end = span.start + recording.starts[at], min(span.end + recording.starts[at], recording.starts[-1])
        if start >= recording.starts[-1]:
            raise InputError(f"{span.start:g} s is past the end of {video.path.name}")
        match = recording.match(query, Moment(Span(start, end), score))
        try:
            self.check(piece.address for piece in padded(match, padding))
        except VideoError:  # that file is no longer served, so the recording is now shorter
            return self.match(id_, query, span, score, padding)
        parts = by_file([match])
        return ChosenMatch(
            **vars(match),
            is_start_set=not self._is_on_track(parts[0].address, parts[0].start),
            is_end_set=not self._is_on_track(parts[-1].address, parts[-1].end),
        )

    def frame_at(self, id_: str, time: float) -> tuple[IndexedVideo, float]:
        """The file of the video's recording that has this time, and the time in that file."""
        video = self.online(id_)
        if time > video.duration and (place := self.places().get(video.path)):
            recording, at = place
            later = recording.at(time := time + recording.starts[at])
            video, time = self.online(self.id_of(recording.files[later].path) or id_), time - recording.starts[later]
        return video, min(time, video.duration)

    def lines(self, id_: str, source: str) -> list[Line]:
        if source not in self._sources:
            raise InputError(f"the source is one of {', '.join(self._sources)}; not {source!r}")
        return self._sources[source].lines(video := self.video(id_), video.path.name)

    def chapters(self, id_: str) -> Results:
        return list_chapters(self.video(id_), list(self._sources.values()))

    def start(self) -> None:
        self.indexer.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self.indexer.stop()
        self._thread.join(timeout=10)

    def _note_content(self, entry: Entry) -> None:
        if video := entry.video:
            self._last_seen[entry.path] = video.id

    def _is_on_track(self, path: Path, time: float) -> bool:
        """A search ends its moments on the track's times. Other ends were set by the user, to the frame."""
        edges = self.video(self.id_of(path) or "").track().edges
        return bool(abs(edges - time).min() < _ROUNDING_SECONDS)

    def _list(self) -> list[PathOrRecord]:
        self._errors = []
        try:
            if self._paths:
                return select(self.store, self._paths, self._errors.append, self._photos)
            return self._library.everything(self._photos is not False)
        except WhenaboutsError as error:
            self._errors.append(error)
            return []

    def _follow(self) -> None:
        for files in self._watcher.follow(self._stopping):
            with self._replacing:
                self._update(files)

    def _add_other_cameras(self, entry: Entry) -> None:
        with self._replacing:
            if not entry.is_dropped:
                new = [one for one in entry.other_cameras() if one.path not in self._entries]
                self._entries = self._entries | {one.path: one for one in new}
                self._by_id = self._by_id | {one.id: one for one in new}
                if new:
                    self.indexer.wake()

    def _leads_out(self, file: Listed) -> bool:
        if not self._paths:  # the index has real paths
            return isinstance(file.source, Path) and file.source != file.real
        return self._roots.isdisjoint((file.real, file_of(file.real), *file.real.parents))

    def _update(self, files: Sequence[Listed]) -> None:
        old, entries, outside = self._entries, {}, []
        for file in files:
            if self._leads_out(file):
                outside.append(file.source)
            elif file.real not in entries:
                known = old.get(file.real)
                entries[file.real] = known if known and known.is_of(file) and not known.is_dropped else Entry.of(file)
                for other in entries[file.real].other_cameras():
                    kept = old.get(other.path)
                    entries[other.path] = kept if kept and not kept.is_dropped else other
        for path, entry in old.items():
            entry.is_dropped = entries.get(path) is not entry
            self._note_content(entry)
        self._entries, self._by_id = entries, {entry.id: entry for entry in entries.values()}
        problems = list(map(str, self._errors))
        if outside:
            problems.append(f"Not served, since a link leads out of the folders that were given: {listed(outside, 3)}")
        for problem in set(problems) - set(self.problems):
            log.warning("%s", problem)
        self.problems = problems
        if not all(entry.is_copying and not entry.is_dropped for entry in {*entries.values()} ^ {*old.values()}):
            self.indexer.wake()


def _link_targets(paths: Sequence[Path], files: Iterable[Listed]) -> set[Path]:
    ways = {way for file in files if isinstance(file.source, Path) for way in (file.source, *file.source.parents)}
    targets = set()
    for way in ways:
        with suppress(OSError):
            if way.is_symlink() and any(map(way.is_relative_to, paths)):
                targets.add(Path(os.path.realpath(way)))
    return targets
