"""What `find` shows of fixed cameras whose videos are cut into files of half a minute, as a recorder writes them.

python benchmarks/run.py split-recordings FOLDER SETS/cameras/labels.jsonl camera-labels.jsonl
"""

import sys
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from support.camera_labels import KINDS, set_name
from support.results import table

import whenabouts
from accuracy.cameras import found, scores, whole_video
from whenabouts import Moment, Span
from whenabouts.media.cutting import write_reel
from whenabouts.media.stills import read_duration

FILE_SECONDS, SHORTEST_SECONDS = 30, 5  # a shorter rest is added to the last file


@cache
def split(video: Path, folder: Path, is_dated: bool) -> dict[Path, int]:
    """The start of each file. Files whose names have no time are not joined."""
    duration, files = read_duration(video), {}
    starts = list(range(0, int(duration - SHORTEST_SECONDS), FILE_SECONDS))
    for start, end in zip(starts, [*starts[1:], duration], strict=True):
        plain = folder / "undated" / video.stem / f"{start}.mp4"
        dated = folder / "dated" / video.stem / f"{datetime(2026, 3, 1) + timedelta(seconds=start):%Y%m%d_%H%M%S}.mp4"
        if not dated.exists():
            write_reel(plain, [(video, Span(start, end))])
            dated.parent.mkdir(parents=True, exist_ok=True)
            dated.hardlink_to(plain)
        files[dated if is_dated else plain] = start
    return files


def found_in_files(folder: Path, is_dated: bool, row: dict) -> list[Moment]:
    starts = split(row["path"], folder, is_dated)
    matches = whenabouts.find(row["query"], starts, top=30)
    return [replace(match, span=match.span.shifted(starts[match.video])) for match in matches]


def main(folder: Path, labels: list[Path]) -> None:
    methods = {
        "One file": found,
        "Files as one recording": partial(found_in_files, folder, True),
        "Each file alone": partial(found_in_files, folder, False),
        "Blind: the whole video": whole_video,
    }
    with table("split-recordings", "Set", "Searched as", *KINDS.values()) as row:
        for path in labels:
            for name, method in methods.items():
                row(set_name(path), name, *scores(path, method))


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
