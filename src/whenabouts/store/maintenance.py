"""Lists what the index holds, and removes what is no longer wanted."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import VideoError
from whenabouts.core.files import PARTIAL_SUFFIX, writing_to
from whenabouts.core.types import unit
from whenabouts.media.metadata.capture import Capture
from whenabouts.store.captures import capture_of
from whenabouts.store.catalog import stamp_of
from whenabouts.store.moves import find_moved
from whenabouts.store.named_videos import without_moved
from whenabouts.store.store import Record, Store
from whenabouts.store.track_file import read_header, read_track

State = Literal["ok", "changed", "deleted", "offline", "damaged"]

_FIRST_WITH_OBJECTS = 4  # of a track's versions
_FEWEST_FRAMES, _CLIP_SECONDS = 4, 30
_ONE_VIEW_COSINE, _ONE_CLIP_VIEW_COSINE = 0.905, 0.975  # of a usual frame and the mean; a short clip changes little
_ABANDONED_SECONDS = 3600  # a younger partial file may belong to a process that is still writing


@dataclass(frozen=True)
class Entry:
    video: str
    state: State
    duration: float | None
    encoders: tuple[str, ...]
    bytes: int
    lacks_regions: bool  # it looks like a fixed camera's, and no detector has seen its objects
    is_quick: bool
    capture: Capture


@dataclass(frozen=True)
class Pruned:
    videos: tuple[str, ...]
    freed_bytes: int
    waiting_bytes: int  # in the trash, from this and earlier prunings
    kept_offline: int
    moved: dict[str, str]  # the new path, by the old


def list_entries(store: Store) -> list[Entry]:
    tracks, entries = store.tracks(), []
    records = without_moved(store.records())
    contents = {record.fingerprint for record in records}
    displaced = [record for record in store.displaced() if record.fingerprint not in contents]
    for record in records + displaced:
        files = tracks.get(record.fingerprint, [])
        read = {file: read_header(file) for file in files}
        headers = list(filter(None, read.values()))
        state = _state(store, record) if headers else "damaged"
        stamp = next((stamp_of(file) or "" for file, header in read.items() if header), "")
        entries.append(
            Entry(
                record.path,
                state,
                headers[0]["duration"] if headers else None,
                tuple(header["encoder_name"] for header in headers),
                sum(file.stat().st_size for file in files),
                any(_lacks_objects(file, header) for file, header in read.items() if header),
                any(header.get("is_quick") for header in headers),
                capture_of(store, record, headers[0]["duration"] if headers else 0, state != "ok", stamp),
            )
        )
    return entries


def prune(
    store: Store, paths: Sequence[Path] = (), offline: bool = False, dry_run: bool = False, now: bool = False
) -> Pruned:
    """Forget the videos under `paths`; with none, those deleted or changed, and offline ones if asked.

    A video that was only renamed or moved is remembered at its new place. The files of the others go to the trash,
    which is emptied if they are to go `now`.
    """
    records = [*store.records(), *store.displaced()]
    states = {record: _state(store, record) for record in records}
    if paths:
        folders = [path.resolve() for path in paths]
        gone = {record for record in records if any(map(Path(file_of(record.path)).is_relative_to, folders))}
    else:
        gone = {record for record in records if states[record] != "ok" and (offline or states[record] != "offline")}

    wanted = {record.fingerprint for record in records if record not in gone}
    lost = [one for one in gone if not paths and one.fingerprint not in wanted]
    moved = find_moved(store, lost, (record for record in records if states[record] == "ok"))
    wanted |= {record.fingerprint for record in moved}
    with writing_to(store.folder):
        files = store.files_of(store.tracks().keys() - wanted)
        files += [file for file in store.checkpoints() if _is_unwanted_checkpoint(file, paths, offline)]
        abandoned = [file for file in store.folder.glob(f"*/.*{PARTIAL_SUFFIX}") if _is_abandoned(file)]
        held, overdue = _size(files + store.trash.files(store.trash.keys())), store.trash.keys(only_overdue=True)
        freed = held if now else _size(store.trash.files(overdue))
        sizes = freed + _size(abandoned), held - freed
        if not dry_run:
            store.move(moved)  # first, so that an interruption loses none
            for record in gone:
                store.forget(record)
            store.trash.delete(overdue)
            store.trash.add(files)
            store.trash.delete(store.trash.keys() if now else ())
            for file in abandoned:
                file.unlink(missing_ok=True)
            store.drop_leftovers()
    kept_offline = sum(states[record] == "offline" and record not in gone for record in records)
    forgotten = tuple(sorted(record.path for record in gone if record not in moved))
    return Pruned(forgotten, *sizes, kept_offline, dict(sorted((old.path, new.path) for old, new in moved.items())))


def _size(files: Sequence[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _state(store: Store, record: Record) -> State:
    if not record.is_online:
        return "deleted" if record.is_drive_here else "offline"
    try:
        if store.look_at(Path(record.path)).fingerprint == record.fingerprint:
            return "ok"
    except VideoError:
        return "offline"
    return "changed" if record.is_drive_here else "offline"


def _lacks_objects(file: Path, header: dict[str, Any]) -> bool:
    if header["version"] >= _FIRST_WITH_OBJECTS:  # then the detector was not to be had
        return header.get("classes") == []
    if header.get("is_quick") or not (track := read_track(file)):
        return False
    if track.objects or len(track.times) < _FEWEST_FRAMES:
        return bool(track.objects)
    least = _ONE_VIEW_COSINE if track.duration >= _CLIP_SECONDS else _ONE_CLIP_VIEW_COSINE
    return bool(np.median(track.vectors @ unit(track.vectors.mean(axis=0))) > least)


def _is_unwanted_checkpoint(file: Path, paths: Sequence[Path], offline: bool) -> bool:
    if not (header := read_header(file)):
        return True
    video = Path(header["video"])
    if paths:
        return any(video.is_relative_to(path.resolve()) for path in paths)
    return not os.path.isfile(file_of(video)) and (offline or os.path.isdir(video.parent))  # noqa: PTH112, PTH113 (never raise)


def _is_abandoned(file: Path) -> bool:
    try:
        return time.time() - file.stat().st_mtime > _ABANDONED_SECONDS
    except FileNotFoundError:  # it has just been finished
        return False
