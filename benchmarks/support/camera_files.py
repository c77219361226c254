"""Encodes footage as a camera would: with grain, at a set bit rate, and with keyframes on a fixed schedule."""

from collections.abc import Sequence
from pathlib import Path

from support.common import run
from whenabouts.media.stills import read_duration

FFMPEG = ["ffmpeg", "-v", "error", "-y"]
RATE = 30
CODECS = {
    "H.264": "-c:v libx264 -preset superfast -sc_threshold 0 -bf 2 -b_strategy 0",
    "HEVC": "-c:v libx265 -preset ultrafast -x265-params log-level=none:scenecut=0",
}


def record(
    source: Sequence[object], path: Path, picture: str, options: str, keyframe_seconds: float, grain: int = 6
) -> Path:
    """`source` is ffmpeg's input, and `picture` a filter. A file that is there is kept."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        filters = "-filter_complex", f"fps={RATE},{picture},format=yuv420p,noise=alls={grain}:allf=t"
        schedule, partial = ("-g", round(keyframe_seconds * RATE)), path.with_stem(".partial")
        run(*FFMPEG, *source, "-an", *filters, *schedule, *options.split(), partial)
        partial.rename(path)
    return path


def joined(parts: Sequence[Path], path: Path) -> Path:
    """The parts must be in the folder of `path`."""
    if not path.exists():
        (listing := path.with_suffix(".txt")).write_text("".join(f"file '{part.name}'\n" for part in parts))
        run(*FFMPEG, "-f", "concat", "-safe", 0, "-i", listing, "-c", "copy", path)
    return path


def quiet_scene(video: Path, folder: Path) -> list[object]:
    """ffmpeg's input for the first picture of a video, held."""
    folder.mkdir(parents=True, exist_ok=True)
    run(*FFMPEG, "-i", video, "-frames:v", 1, "-vf", "format=yuv420p", still := folder / f"{video.stem}.y4m")
    return ["-stream_loop", -1, "-i", still]


def decode(path: Path) -> float:
    return run(*FFMPEG, "-i", path, "-f", "null", "-").seconds


def megabits(path: Path) -> str:
    return f"{8 * path.stat().st_size / read_duration(path) / 1e6:.2g} Mbit/s"
