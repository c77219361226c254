"""Indexing what cameras record: 1080p and 4K against a 360p copy, and a quiet camera against decoding. Needs ffmpeg.

python benchmarks/camera_speed.py EDITED_VIDEO FIXED_CAMERA_VIDEO FOLDER

The videos are scaled up, given grain, and encoded with B-frames at a camera's bit rate. FOLDER keeps them.
"""

import sys
import tempfile
from pathlib import Path

from camera_files import CODECS, FFMPEG, joined, quiet_scene, record
from common import WHENABOUTS, Run, run
from results import table

import whenabouts
from whenabouts.media.stills import read_duration

FORMATS = {
    "360p H.264": ("640:360", f"{CODECS['H.264']} -b:v 1M"),
    "1080p HEVC": ("1920:1080", f"{CODECS['HEVC']} -b:v 12M"),
    "4K H.264": ("3840:2160", f"{CODECS['H.264']} -b:v 60M"),
}
QUIET = {"No grain": (0, "-crf 23"), "Grain": (3, "-crf 23")}
PART_SECONDS, QUIET_PARTS = 20, 60
EVENT = "drawbox=1200:600:160:240:red:fill:enable='between(t,9.4,10.4)'"  # between two keyframes
RUNS = 2  # the quickest counts


def minute_of(source: Path, name: str, folder: Path) -> Path:
    scale, options = FORMATS[name]
    part = record(
        ["-ss", 10, "-t", 30, "-i", source], folder / f"{source.stem} {name} part.mp4", f"scale={scale}", options, 1
    )
    return joined([part] * 2, folder / f"{source.stem} {name}.mp4")


def quiet_minutes(source: Path, name: str, folder: Path) -> Path:
    """Twenty, with one event of a second in the middle."""
    (grain, rate), scene = QUIET[name], ["-t", PART_SECONDS, *quiet_scene(source, folder)]
    quiet, event = (
        record(scene, folder / f"{name} {part}.mp4", f"scale=1920:1080{more}", f"{CODECS['H.264']} {rate}", 4, grain)
        for part, more in (("quiet", ""), ("event", f",{EVENT}"))
    )
    return joined([event if at == QUIET_PARTS // 2 else quiet for at in range(QUIET_PARTS)], folder / f"{name}.mp4")


def index(path: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        return run(*WHENABOUTS, "index", path, "--index", scratch)


def decode(path: Path) -> float:
    return run(*FFMPEG, "-i", path, "-f", "null", "-").seconds


def megabits(path: Path) -> str:
    return f"{8 * path.stat().st_size / read_duration(path) / 1e6:.2g} Mbit/s"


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


def show_quiet(videos: dict[str, Path]) -> None:
    columns = "`index`, s", "`ffmpeg -f null`, s", "Ratio", "What `activity` lists", "Peak memory, MB"
    with table("quiet-camera", "Twenty quiet minutes of 1080p", *columns) as row:
        for name, path in videos.items():
            with tempfile.TemporaryDirectory() as scratch:
                ours, plain = run(*WHENABOUTS, "index", path, "--index", scratch), decode(path)
                moved = ", ".join(
                    f"{one.start:.1f} to {one.end:.1f} s" for one in whenabouts.activity(path, index_dir=scratch)
                )
            row(
                f"{name}, {megabits(path)}",
                ours.seconds,
                plain,
                f"{ours.seconds / plain:.2f}",
                moved,
                round(ours.megabytes),
            )


def main(edited: Path, fixed: Path, folder: Path) -> None:
    sources = {"Edited": edited, "Fixed camera": fixed}
    sized = {footage: {name: minute_of(path, name, folder) for name in FORMATS} for footage, path in sources.items()}
    quiet = {name: quiet_minutes(fixed, name, folder) for name in QUIET}
    show_sizes(sized)
    show_quiet(quiet)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
