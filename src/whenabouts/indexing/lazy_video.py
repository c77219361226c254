"""A video file that is indexed only if a grounder asks for its track."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from whenabouts.core.types import Pixels, Track
from whenabouts.indexing.library import Library
from whenabouts.media.stills import read_duration, read_stills


class LazyVideo:
    def __init__(self, name: str, path: Path, library: Callable[[], Library]) -> None:
        self.id, self.path, self._library = name, path, library

    @cached_property
    def duration(self) -> float:
        return read_duration(self.path)

    def track(self) -> Track:
        return self._track

    def frames(self, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
        return read_stills(self.path, times, longest_side)

    @cached_property
    def _track(self) -> Track:
        return self._library().video(self.path).track()
