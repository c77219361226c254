"""Indexing busy, quiet and edited video, against another version of Whenabouts. Needs ffmpeg.

python benchmarks/run.py indexing-against OTHER_WHENABOUTS SETS FOOTAGE FOLDER

OTHER_WHENABOUTS is that version's command, whose models are ready. FOLDER keeps the quiet videos.
"""

import sys
import tempfile
from pathlib import Path

from support.common import WHENABOUTS, Run, run
from support.results import table

from speed.quiet_camera import QUIET, quiet_minutes


def index(command: list, path: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        return run(*command, "index", path, "--index", scratch)


def main(other: Path, sets: Path, footage: Path, folder: Path) -> None:
    videos = {
        "A crowded camera (`pedestrians`)": sets / "pedestrians/pets.mp4",
        "A camera with one visitor at a time": footage / "room.mp4",
        **{f"A quiet camera, {name.lower()}": quiet_minutes(footage / "room.mp4", name, folder) for name in QUIET},
        "Edited video (one of `reels`)": min(sets.glob("reels/*.mp4")),
    }
    with table("indexing-against", "Video", "The other, s", "Ours, s", "Ratio", "Our peak memory, MB") as row:
        for name, path in videos.items():
            theirs, ours = index([other], path), index(list(WHENABOUTS), path)
            row(name, theirs.seconds, ours.seconds, f"{ours.seconds / theirs.seconds:.2f}", round(ours.megabytes))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
