"""Accuracy on footage that is encoded as a camera would, with and without the decoding of every frame. Needs ffmpeg.

python benchmarks/camera_accuracy.py SETS FOOTAGE FOLDER

FOOTAGE is a folder of videos with `labels.jsonl` and `camera-labels.jsonl`. FOLDER keeps the copies and their indexes.
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from camera_files import CODECS, record
from camera_labels import KINDS, read_rows
from cameras import found, scores, whole_video
from common import WHENABOUTS, evaluate, run
from results import table

PIXELS = 960 * 540  # the fewest at which frames are left out, so that encoding the sets takes minutes and not hours
PICTURE = f"scale='2*ceil(sqrt({PIXELS}*a)/2)':'2*ceil(sqrt({PIXELS}/a)/2)'"
KEYFRAME_SECONDS = (1, 2, 4)  # in turn


def recorded(labels: Path, folder: Path, most: int | None = None) -> Path:
    """Gives the labels of the copies."""
    folder = folder / labels.parent.name
    videos = sorted({row["path"] for row in read_rows(labels)})[:most]
    for number, video in enumerate(videos):
        options = f"{CODECS['H.264']} -b:v 2M -f mp4"
        record(["-i", video], folder / video.name, PICTURE, options, KEYFRAME_SECONDS[number % 3], grain=3)
    lines = zip(labels.read_text().splitlines(keepends=True), read_rows(labels), strict=True)
    (folder / labels.name).write_text("".join(line for line, row in lines if row["path"] in videos))
    return folder / labels.name


def overlap(labels: Path) -> dict[str, tuple[float, float]]:
    """Ours and a blind guess's, by the measure."""
    report = evaluate(labels)
    return {"mIoU": (report["metrics"]["mIoU"], max(one["metrics"]["mIoU"] for one in report["baselines"].values()))}


def shown(labels: Path) -> dict[str, tuple[float, float]]:
    pairs = dict(zip(KINDS.values(), zip(scores(labels, found), scores(labels, whole_video), strict=True), strict=True))
    return {name: pairs[name] for name in (KINDS["present"], KINDS["absent"])}


def main(sets: Path, footage: Path, folder: Path) -> None:
    measured = {
        "`cameras`": (recorded(sets / "cameras/labels.jsonl", folder), shown),
        "Other fixed cameras": (recorded(footage / "camera-labels.jsonl", folder), shown),
        "Other footage": (recorded(footage / "labels.jsonl", folder), overlap),
        "Three of `reels`": (recorded(sets / "reels/labels.jsonl", folder, 3), overlap),
    }
    with table("camera-accuracy", "Set", "Queries", "Measure", "From keyframes", "From every frame", "Blind") as row:
        for name, (labels, measure) in measured.items():
            results = []
            for decoding in ("auto", "all"):
                with patch.dict(os.environ, WHENABOUTS_DECODING=decoding, WHENABOUTS_INDEX=str(folder / decoding)):
                    run(*WHENABOUTS, "index", *{row["path"] for row in read_rows(labels)})
                    results.append(measure(labels))
            for title, (ours, blind) in results[0].items():
                row(name, len(read_rows(labels)), title, ours, results[1][title][0], blind)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
