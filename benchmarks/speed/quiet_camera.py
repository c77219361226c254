"""Indexing a quiet fixed camera, against decoding it. Needs ffmpeg.

python benchmarks/run.py quiet-camera FIXED_CAMERA_VIDEO FOLDER

The video's first picture is held, scaled up and encoded with a keyframe every four seconds. FOLDER keeps the result.
"""

import sys
import tempfile
from pathlib import Path

from support.camera_files import CODECS, decode, joined, megabits, quiet_scene, record
from support.common import WHENABOUTS, run
from support.results import table

import whenabouts

QUIET = {"No grain": (0, "-crf 23"), "Grain": (3, "-crf 23")}
PART_SECONDS, QUIET_PARTS = 20, 60
EVENT = "drawbox=1200:600:160:240:red:fill:enable='between(t,9.4,10.4)'"  # between two keyframes


def quiet_minutes(source: Path, name: str, folder: Path) -> Path:
    """Twenty, with one event of a second in the middle."""
    (grain, rate), scene = QUIET[name], ["-t", PART_SECONDS, *quiet_scene(source, folder)]
    quiet, event = (
        record(scene, folder / f"{name} {part}.mp4", f"scale=1920:1080{more}", f"{CODECS['H.264']} {rate}", 4, grain)
        for part, more in (("quiet", ""), ("event", f",{EVENT}"))
    )
    return joined([event if at == QUIET_PARTS // 2 else quiet for at in range(QUIET_PARTS)], folder / f"{name}.mp4")


def main(source: Path, folder: Path) -> None:
    videos = {name: quiet_minutes(source, name, folder) for name in QUIET}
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


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
