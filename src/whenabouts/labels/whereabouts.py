"""Finds a labelled video again after it has been renamed or moved."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.research.datasets.dataset import Content
from whenabouts.store.indexed_video import IndexedVideo


class Whereabouts:
    def __init__(self, videos: Iterable[IndexedVideo], last_seen: Mapping[Path, str]) -> None:
        """`last_seen` has the fingerprint of what used to be at a path."""
        self._at, self._last_seen = {Path(video.record.path): video for video in videos}, last_seen
        self._with = {video.id: video for video in sorted(self._at.values(), key=lambda video: not video.offline)}

    def content_at(self, path: Path) -> Content | None:
        return Content(video.id, video.record.size) if (video := self._at.get(path)) else None

    def any_copy(self, path: Path, fingerprint: str | None) -> Path:
        """`path` if that still has this content, or if no other served video has."""
        here = self._at.get(path)
        if here and here.id == fingerprint and not here.offline:
            return path
        return Path(video.record.path) if (video := self._with.get(fingerprint or "")) else path

    def moved_to(self, path: Path, fingerprint: str | None) -> Path:
        """As `any_copy`, but a file that is merely not served keeps its place."""
        if (here := self._at.get(path)) and not here.offline:
            return self.any_copy(path, fingerprint)
        # A recording may have grown between being labelled and being moved.
        places = (self.any_copy(path, one) for one in (fingerprint, self._last_seen.get(path)))
        elsewhere = next((place for place in places if place != path), None)
        return elsewhere if elsewhere and not os.path.isfile(file_of(path)) else path  # noqa: PTH113 (a share may be dead)
