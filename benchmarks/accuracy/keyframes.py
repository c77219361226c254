"""Accuracy on footage that is encoded as a camera would, with and without the decoding of every frame. Needs ffmpeg.

python benchmarks/run.py keyframes SETS FOOTAGE FOLDER

FOOTAGE is a folder of videos with `labels.jsonl` and `camera-labels.jsonl`. FOLDER keeps the copies and their indexes.
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from support.camera_files import CODECS, record
from support.camera_labels import f1, read_rows
from support.common import WHENABOUTS, run
from support.results import table

from accuracy.cameras import found, whole_video
from whenabouts import Span
from whenabouts.research.evaluation.statistics import difference, estimate, percent

PIXELS = 960 * 540  # the fewest at which frames are left out, so that encoding the sets takes minutes and not hours
PICTURE = f"scale='2*ceil(sqrt({PIXELS}*a)/2)':'2*ceil(sqrt({PIXELS}/a)/2)'"
KEYFRAME_SECONDS = (1, 2, 4)  # in turn


def recorded(labels: Path, folder: Path, most: int | None = None) -> Path:
    """Gives the labels of the copies."""
    folder = folder / "copies" / labels.parent.name  # a folder with `reels` in it would be recorded as SETS
    videos = sorted({row["path"] for row in read_rows(labels)})[:most]
    for number, video in enumerate(videos):
        options = f"{CODECS['H.264']} -b:v 2M -f mp4"
        record(["-i", video], folder / video.name, PICTURE, options, KEYFRAME_SECONDS[number % 3], grain=3)
    lines = zip(labels.read_text().splitlines(keepends=True), read_rows(labels), strict=True)
    (folder / labels.name).write_text("".join(line for line, row in lines if row["path"] in videos))
    return folder / labels.name


def overlaps(row: dict) -> tuple[float, float]:
    """Of the best moment, and of a blind guess."""
    answers = found(row, min_score=0), whole_video(row)
    ours, blind = (max((one[0].span.iou(Span(*span)) for span in row["spans"]), default=0) for one in answers)
    return ours, blind


def f1s(row: dict) -> tuple[float, float]:
    return f1(found(row), row["spans"]), f1(whole_video(row), row["spans"])


def compared(rows: list[dict], sparse: np.ndarray, full: np.ndarray, chosen: np.ndarray) -> list[object]:
    ours, every, blind = (percent(values, chosen) for values in (sparse[:, 0], full[:, 0], full[:, 1]))
    statistics = dict(enumerate((ours, every, difference(ours, every), blind)))
    ours, every, gain, blind = estimate(statistics, [row["video"] for row in rows]).values()
    spread = " ({:.1f} to {:.1f})".format(*gain.interval) if gain.interval else ""
    return [chosen.sum(), ours.value, every.value, f"{gain.value:+.1f}{spread}", blind.value]


def main(sets: Path, footage: Path, folder: Path) -> None:
    measured = {
        "`cameras`": (recorded(sets / "cameras/labels.jsonl", folder), f1s),
        "Other fixed cameras": (recorded(footage / "camera-labels.jsonl", folder), f1s),
        "Other footage": (recorded(footage / "labels.jsonl", folder), overlaps),
        "Three of `reels`": (recorded(sets / "reels/labels.jsonl", folder, 3), overlaps),
    }
    columns = "Measure", "Queries", "From keyframes", "From every frame", "Difference, paired", "Blind: the whole video"
    with table("camera-accuracy", "Set", *columns) as row:
        for name, (labels, measure) in measured.items():
            rows, results = read_rows(labels), []
            for decoding in ("auto", "all"):
                with patch.dict(os.environ, WHENABOUTS_DECODING=decoding, WHENABOUTS_INDEX=str(folder / decoding)):
                    run(*WHENABOUTS, "index", *{one["path"] for one in rows})
                    results.append(np.array([measure(one) for one in rows]))
            is_present = np.array([bool(one["spans"]) for one in rows])
            row(name, "F1" if measure is f1s else "mIoU", *compared(rows, *results, is_present))
            if measure is f1s:
                row(name, "Absent rejected", *compared(rows, *results, ~is_present))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
