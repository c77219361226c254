"""What a scan needs to know of each track, in one file, so that a large library is searched without parsing them all.

It is a cache: an outline whose track has changed is made again, and so is a file that cannot be read.
"""

import json
import logging
import threading
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.files import short_hash, write_atomically
from whenabouts.core.types import Track
from whenabouts.encoders.cache import cache_folder
from whenabouts.library.sketch import Sketch, sketch_of, stretches
from whenabouts.library.store import Store
from whenabouts.library.track_file import Packing, read_packing

log = logging.getLogger(__name__)

_VERSION = 3  # part of the file's name. Raise it when the format or the meaning of the notes changes.
_QUIET_TRACKS = 200


@dataclass(frozen=True)
class Outline:
    packing: Packing
    notes: np.ndarray  # (frames, bytes): what the grounder knows of each before any query
    sketch: Sketch
    stamp: list[int]
    duration: float
    warnings: list[str]


NotesOf = Callable[[Track], np.ndarray]


class Catalog:
    def __init__(self, store: Store, encoder_id: str) -> None:
        name = f"{short_hash(str(store.folder.resolve()))[:16]}-{encoder_id}.safetensors"
        self.path, self._lock = cache_folder() / f"catalogs-v{_VERSION}" / name, threading.Lock()
        self._tracks = store.folder / "tracks"
        self._checked: dict[Path, Outline | None] = {}  # what `get` last gave

    def get(self, file: Path) -> Outline | None:
        outline = self._outlines.get(file.name)
        self._checked[file] = outline = outline if outline and outline.stamp == _stamp(file) else None
        return outline

    def complete(self, tracks: Mapping[Path, Callable[[], Track]], notes_of: NotesOf) -> dict[Path, Outline]:
        """The outlines of those tracks that can be read."""
        with self._lock:
            found = {file: self._checked.get(file) or self.get(file) for file in tracks}
            if len(missing := [file for file, outline in found.items() if not outline]) > _QUIET_TRACKS:
                log.info("Preparing %s videos for quick searches. This happens once.", f"{len(missing):,}")
            made = {file: outline for file in missing if (outline := _outline(file, tracks[file], notes_of))}
            if made:
                self._outlines.update({file.name: outline for file, outline in made.items()})
                self._save()
        return {file: outline for file, outline in (found | made).items() if outline}

    @cached_property
    def _outlines(self) -> dict[str, Outline]:
        try:
            tensors = load_file(self.path)
            if tensors.pop("crc32") != _checksum(tensors):
                return {}
        except (OSError, SafetensorError, KeyError, ValueError, TypeError):
            return {}
        outlines, frame, stretch, listed = {}, 0, 0, json.loads(tensors["list"].tobytes())
        for (name, frames, count, codes_at, *facts), mean in zip(listed, tensors["means"], strict=True):
            own, sketched = slice(frame, frame := frame + frames), slice(stretch, stretch := stretch + count)
            sketch = Sketch(*(tensors[part][sketched] for part in ("bits", "sketch_scales", "sketch_notes")))
            packing = Packing(mean, tensors["scales"][own], codes_at)
            outlines[name] = Outline(packing, tensors["notes"][own], sketch, *facts)
        return outlines

    def _save(self) -> None:
        present = {path.name for path in self._tracks.iterdir()}
        kept = {name: one for name, one in self._outlines.items() if name in present}
        listed = [
            (name, len(one.notes), len(one.sketch.notes), one.packing.codes_at, one.stamp, one.duration, one.warnings)
            for name, one in kept.items()
        ]
        tensors = {
            "list": np.frombuffer(json.dumps(listed).encode(), np.uint8),
            "means": np.stack([one.packing.mean for one in kept.values()]),
            "scales": np.concatenate([one.packing.scales for one in kept.values()]),
            "notes": np.concatenate([one.notes for one in kept.values()]),
            "bits": np.concatenate([one.sketch.bits for one in kept.values()]),
            "sketch_scales": np.concatenate([one.sketch.scales for one in kept.values()]),
            "sketch_notes": np.concatenate([one.sketch.notes for one in kept.values()]),
        }
        try:
            write_atomically(self.path, save(tensors | {"crc32": np.array(_checksum(tensors), np.uint32)}))
        except StorageError as error:
            log.warning("%s; the next search will be slow too", error)


def _outline(file: Path, read: Callable[[], Track], notes_of: NotesOf) -> Outline | None:
    try:
        track = read()
    except VideoError:  # the search reports it
        return None
    stamp, packing = _stamp(file), read_packing(file)
    if not packing or len(packing.scales) != len(track.times):  # another process has just replaced it
        return None
    coarse = stretches(track)
    sketch = sketch_of(coarse.vectors - packing.mean, notes_of(coarse))
    return Outline(packing, notes_of(track), sketch, stamp, track.duration, list(track.warnings))


def _stamp(file: Path) -> list[int]:
    try:
        stat = file.stat()
    except OSError:
        return []
    return [stat.st_size, stat.st_mtime_ns]


def _checksum(tensors: Mapping[str, np.ndarray]) -> int:
    crc = 0
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].data, zlib.crc32(str(tensors[name].shape).encode(), crc))
    return crc
