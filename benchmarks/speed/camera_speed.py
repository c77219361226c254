"""Indexing what cameras record: 1080p and 4K against a 360p copy. Needs ffmpeg.

python benchmarks/run.py camera-speed EDITED_VIDEO FIXED_CAMERA_VIDEO FOLDER

The videos are scaled up, given grain, and encoded with B-frames at a camera's bit rate. FOLDER keeps them.
"""

import sys
import tempfile
from pathlib import Path

from support.camera_files import CODECS, decode, joined, megabits, record
from support.common import WHENABOUTS, Run, run
from support.results import table

FORMATS = {
    "360p H.264": ("640:360", f"{CODECS['H.264']} -b:v 1M"),
    "1080p HEVC": ("1920:1080", f"{CODECS['HEVC']} -b:v 12M"),
    "4K H.264": ("3840:2160", f"{CODECS['H.264']} -b:v 60M"),
}
RUNS = 2  # the quickest counts


def minute_of(source: Path, name: str, folder: Path) -> Path:
    scale, options = FORMATS[name]
    part = record(
        ["-ss", 10, "-t", 30, "-i", source], folder / f"{source.stem} {name} part.mp4", f"scale={scale}", options, 1
    )
    return joined([part] * 2, folder / f"{source.stem} {name}.mp4")


def index(path: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        return run(*WHENABOUTS, "index", path, "--index", scratch)


def show_sizes(videos: dict[str, dict[str, Path]]) -> None:
    columns = "Minutes for an hour", "Against 360p", "`ffmpeg -f null`, minutes", "Peak memory, MB"
    with table("camera-speed", "Footage", "Format", *columns) as row:
        for footage, paths in videos.items():
            runs = {
                name: min((index(path) for _ in range(RUNS)), key=lambda one: one.seconds)
                for name, path in paths.items()
            }
            for name, ours in runs.items():
                ratio, about = ours.seconds / runs["360p H.264"].seconds, f"{name}, {megabits(paths[name])}"
                row(footage, about, ours.seconds, f"{ratio:.2f}", decode(paths[name]), round(ours.megabytes))


def main(edited: Path, fixed: Path, folder: Path) -> None:
    sources = {"Edited": edited, "Fixed camera": fixed}
    sized = {footage: {name: minute_of(path, name, folder) for name in FORMATS} for footage, path in sources.items()}
    show_sizes(sized)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
