"""A video that the index has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Pixels, Track
from whenabouts.media.metadata.capture import Capture
from whenabouts.store.store import Record


@dataclass(frozen=True)
class IndexedVideo:
    path: Path  # its address
    record: Record
    duration: float
    track_file: Path
    stamp: str  # of that file
    read: Callable[[], Track]  # a large library's tracks do not fit in memory
    capture: Capture
    opening: str | None  # a hash of its first frames, which is the same in any container
    hashes: Callable[[], Mapping[str, str]]  # of all of its streams
    other_cameras: tuple[Path, ...]  # the addresses of those in its file, if that is online
    warnings: tuple[str, ...] = ()  # what is wrong with the file
    offline: bool = False
    is_new: bool = False
    has_objects: bool = False
    is_quick: bool = False  # only a quick pass was made over it

    @property
    def id(self) -> str:
        return self.record.fingerprint

    def track(self) -> Track:
        return self.read()

    def frames(self, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
        from whenabouts.media.stills import read_stills

        return read_stills(self.path, times, longest_side)
