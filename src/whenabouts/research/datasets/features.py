"""Precomputed frame vectors that stand in for videos: a file for each video, or HDF5 files with many."""

import zipfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from whenabouts.core.errors import InputError, ModelError, VideoError
from whenabouts.core.extras import require_extra
from whenabouts.core.protocols import HasFile, Video
from whenabouts.core.types import Floats, Pixels, Track, unit
from whenabouts.research.datasets.finder import Finder, files_under

_NUMPY, _HDF5 = (".npy", ".npz"), (".h5", ".hdf5")
_VECTOR_KEYS = ("vectors", "features", "embeddings", "image_embeddings")
_TIME_KEYS = ("times", "timestamps", "frame_timestamps")

Opener = Callable[[str, float | None], Video]  # takes a video's name, and the duration that the labels state


@dataclass(frozen=True)
class FeatureVideo:
    id: str
    stored: Track

    @property
    def duration(self) -> float:
        return self.stored.duration

    def track(self) -> Track:
        return self.stored

    def frames(self, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
        raise ModelError("this model looks at pictures, so it needs the videos rather than their features")


class WithFlow:
    def __init__(self, video: Video, flow: Track) -> None:
        self.id, self.duration, self.track, self.frames = video.id, video.duration, video.track, video.frames
        self.flow = flow
        if isinstance(video, HasFile):
            self.path = video.path


def opening_flow_too(open_video: Opener, flow: "Features") -> Opener:
    def open_both(name: str, duration: float | None) -> Video:
        video = open_video(name, duration)
        return WithFlow(video, flow.open(name, duration or video.duration).stored)

    return open_both


def feature_files(folder: Path) -> list[str]:
    return list(files_under(folder, _NUMPY + _HDF5))


class Features:
    """Rows without times of their own are `1 / fps` apart; with no `fps`, they fill the duration if it is known."""

    def __init__(self, source: Path, videos: Collection[str], encoder: str, fps: float | None = None) -> None:
        self._source, self._encoder, self._fps = source, encoder, fps
        if not source.is_dir() and source.suffix.lower() not in _HDF5:
            raise InputError(f"{source}: features must be a folder or an HDF5 file")
        self._folder = source if source.is_dir() else source.parent
        files = feature_files(source) if source.is_dir() else [source.name]
        self._files = Finder(files, videos, _NUMPY + _HDF5)
        self._videos, self._hdf5_files = videos, [name for name in files if name.lower().endswith(_HDF5)]
        self._keys: tuple[Finder, dict[str, str]] | None = None

    def open(self, video: str, duration: float | None = None) -> FeatureVideo:
        file, key = self._locate(video)
        try:
            vectors, times = _load(self._folder / file, key)
            return FeatureVideo(video, self._track(vectors, times, duration))
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            cause = "not a NumPy file of numbers" if "pickle" in str(error) else error
            raise VideoError(f"{self._folder / file}{f', {key}' if key else ''}: {cause}") from error

    def _locate(self, video: str) -> tuple[str, str | None]:
        if file := self._files.find(video):
            return file, None
        if self._keys is None:
            homes = {key: file for file in self._hdf5_files for key in _hdf5_keys(self._folder / file)}
            self._keys = Finder(homes, self._videos), homes
        if key := self._keys[0].find(video):
            return self._keys[1][key], key
        raise VideoError(f"{video}: no features for it in {self._source}")

    def _track(self, vectors: Floats, times: Floats | None, duration: float | None) -> Track:
        vectors = vectors.astype(np.float32)
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise ValueError(f"expected finite vectors of shape (frames, width), found shape {vectors.shape}")
        fps = self._fps or (len(vectors) / duration if duration else 1.0)
        if times is None:
            return Track(np.arange(len(vectors)) / fps, unit(vectors), len(vectors) / fps, self._encoder)
        times = times.astype(np.float64)
        if times.shape != (len(vectors),) or not (np.diff(times, prepend=-1e-9) > 0).all() or np.isinf(times[-1]):
            raise ValueError("expected one time for each vector, in seconds and rising")
        # A frame stands for the time that is nearer to it than to its neighbours.
        half_step = float(np.median(np.diff(times))) / 2 if len(times) > 1 else 0.5 / fps
        starts = np.append(max(0, times[0] - half_step), (times[:-1] + times[1:]) / 2)
        return Track(starts, unit(vectors), float(times[-1] + half_step), self._encoder)


def _hdf5_keys(path: Path) -> list[str]:
    require_extra("train", "reading HDF5")
    import h5py

    try:
        with h5py.File(path) as file:
            return list(file)
    except OSError as error:
        raise InputError(f"{path} is not a readable HDF5 file") from error


def _load(path: Path, key: str | None) -> tuple[Floats, Floats | None]:
    if path.suffix.lower() in _HDF5:
        require_extra("train", "reading HDF5")
        import h5py

        with h5py.File(path) as file:
            entry = file[key] if key else file
            return (entry[()], None) if isinstance(entry, h5py.Dataset) else _pick(entry)
    content = np.load(path, allow_pickle=False)
    if isinstance(content, np.ndarray):
        return content, None
    with content:
        return _pick(content)


def _pick(arrays: Mapping[str, Any]) -> tuple[Floats, Floats | None]:
    names = [name for name in arrays if name not in _TIME_KEYS]
    keys = names if len(names) == 1 else [key for key in _VECTOR_KEYS if key in names]
    if not keys:
        raise ValueError(f"it has {', '.join(arrays)}; name the vectors one of {', '.join(_VECTOR_KEYS)}")
    return np.asarray(arrays[keys[0]]), next((np.asarray(arrays[key]) for key in _TIME_KEYS if key in arrays), None)
