"""A tower's features of a video's frames, kept in memory and, if asked, on disk."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import torch
from cachetools import LRUCache
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from whenabouts.core.files import fingerprint, is_sampled, short_hash, write_atomically
from whenabouts.core.protocols import HasFile, Video
from whenabouts.encoders.cache import cache_folder
from whenabouts.research.models.edvtg.towers import Tower

_MEMORY_BYTES = 1 << 29


class FrameFeatures:
    def __init__(self, tower: Tower, on_disk: bool) -> None:
        self._tower, self._on_disk = tower, on_disk
        self._memory = LRUCache[object, Tensor](_MEMORY_BYTES, lambda features: min(features.nbytes, _MEMORY_BYTES))
        self._memory_lock, self._encoding = threading.Lock(), threading.Lock()

    def at(self, video: Video, groups: Sequence[tuple[float, ...]]) -> Tensor:
        """(times, patches, width). Each group of times is cached as one."""
        content = _content(video)
        found = {times: self._recall(content, times) if content else None for times in groups}
        features = {times: one for times, one in found.items() if one is not None}
        if missing := [times for times in found if times not in features]:
            pictures = video.frames([time for times in missing for time in times], 2 * self._tower.side)
            with self._encoding:
                made = self._tower.encode(pictures).split([len(times) for times in missing])
            for times, one in zip(missing, made, strict=True):
                features[times] = self._keep(content, times, one.contiguous().clone()) if content else one
        return torch.cat([features[times] for times in groups])

    def _recall(self, content: str, times: tuple[float, ...]) -> Tensor | None:
        with self._memory_lock:
            features = self._memory.get((content, times))
        if features is None and self._on_disk:
            with suppress(OSError, SafetensorError):  # a damaged file is made again
                return self._remember(content, times, load(self._file(content, times).read_bytes())["features"])
        return features

    def _keep(self, content: str, times: tuple[float, ...], features: Tensor) -> Tensor:
        if self._on_disk:
            write_atomically(self._file(content, times), save({"features": features}))
        return self._remember(content, times, features)

    def _remember(self, content: str, times: tuple[float, ...], features: Tensor) -> Tensor:
        with self._memory_lock:
            return self._memory.setdefault((content, times), features)

    def _file(self, content: str, times: tuple[float, ...]) -> Path:
        return cache_folder() / "features-v1" / self._tower.id / content / f"{short_hash(repr(times))}.safetensors"


def _content(video: Video) -> str | None:
    """None for a video that is no file, whose features are then not kept."""
    if not isinstance(video, HasFile) or not video.path.is_file():
        return None
    status = video.path.stat()
    return _fingerprint(video.path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1 << 17)
def _fingerprint(path: Path, size: int, changed: int) -> str:
    """An edit in place may fall between the samples of a large file, so its date counts too."""
    return short_hash(f"{fingerprint(path)} {changed}") if is_sampled(size) else fingerprint(path)
