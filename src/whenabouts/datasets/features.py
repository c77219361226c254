"""Precomputed frame vectors, one file for each video, standing in for the videos."""

import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Floats, Track, unit

_VECTOR_KEYS = ("vectors", "features", "embeddings", "image_embeddings")
_TIME_KEYS = ("times", "timestamps", "frame_timestamps")


@dataclass(frozen=True)
class FeatureVideo:
    id: str
    stored: Track

    def track(self) -> Track:
        return self.stored


def open_features(folder: Path, video_id: str, encoder: str, fps: float) -> FeatureVideo:
    """Read `<video>.npz` or `<video>.npy`. Rows without times of their own are `1 / fps` apart."""
    video = PurePosixPath(video_id)
    names = (video_id, video_id.removesuffix(video.suffix), video.name, video.stem)
    files = (folder / f"{name}{suffix}" for name in names for suffix in (".npz", ".npy"))
    if not (path := next(filter(Path.is_file, files), None)):
        raise VideoError(f"{video_id}: no .npz or .npy file for it in {folder}")
    try:
        vectors, times = _load(path)
        return FeatureVideo(video_id, _track(vectors, times, encoder, fps))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        cause = "not a NumPy file of numbers" if "pickle" in str(error) else error
        raise VideoError(f"{path}: {cause}") from error


def _load(path: Path) -> tuple[Floats, Floats | None]:
    content = np.load(path, allow_pickle=False)
    if isinstance(content, np.ndarray):
        return content, None
    with content:
        keys = content.files if len(content.files) == 1 else [key for key in _VECTOR_KEYS if key in content]
        if not keys:
            raise ValueError(f"it has {', '.join(content.files)}; name the vectors one of {', '.join(_VECTOR_KEYS)}")
        return content[keys[0]], next((content[key] for key in _TIME_KEYS if key in content), None)


def _track(vectors: Floats, times: Floats | None, encoder: str, fps: float) -> Track:
    vectors = vectors.astype(np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError(f"expected finite vectors of shape (frames, width), found shape {vectors.shape}")
    if times is None:
        return Track(np.arange(len(vectors)) / fps, unit(vectors), len(vectors) / fps, encoder)
    times = times.astype(np.float64)
    if times.shape != (len(vectors),) or not np.isfinite(times).all() or times[0] < 0 or (np.diff(times) <= 0).any():
        raise ValueError("expected one time for each vector, in seconds and rising")
    # A frame stands for the time that is nearer to it than to its neighbours.
    half_step = float(np.median(np.diff(times))) / 2 if len(times) > 1 else 0.5 / fps
    starts = np.append(max(0, times[0] - half_step), (times[:-1] + times[1:]) / 2)
    return Track(starts, unit(vectors), float(times[-1] + half_step), encoder)
