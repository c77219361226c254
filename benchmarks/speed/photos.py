"""Indexing 12-megapixel photos, beside the encoder's own rate on pictures that are already decoded.

python benchmarks/run.py photos FOLDER

The photos are enlarged frames of the sample with grain, which makes them as large as a phone's, at about 4 MB.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np
from PIL import Image
from support.common import PROJECT
from support.results import table

import whenabouts
from whenabouts.loading import load_encoder
from whenabouts.media.images import read_image
from whenabouts.media.stills import read_stills

COUNT, ROUNDS, SIZE, GRAIN = 150, 3, (4000, 3000), 9


def make(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths, rng = [folder / f"{number}.jpg" for number in range(COUNT)], np.random.default_rng(0)
    if not paths[-1].exists():
        stills = read_stills(PROJECT / "examples/sample.mp4", [2, 6, 10, 18])
        grain = rng.integers(0, 2 * GRAIN, (*SIZE[::-1], 1), np.uint8)
        large = [np.minimum(np.asarray(Image.fromarray(one).resize(SIZE)), 255 - 2 * GRAIN) + grain for one in stills]
        for number, path in enumerate(paths):
            Image.fromarray(np.roll(large[number % len(large)], 8 * number, axis=0)).save(path, quality=92)
    return paths


def rate(work) -> float:
    started = time.perf_counter()
    work()
    return COUNT / (time.perf_counter() - started)


def main(folder: Path) -> None:
    paths, encoder = make(folder), load_encoder()
    pictures = [read_image(paths[0], encoder.frame_format.side, encoder.frame_format.crop_from)] * COUNT
    list(encoder.encode_frames(pictures[:8]))
    encoder.prepare_for_search()
    own, indexing = [], []
    for _ in range(ROUNDS):
        own.append(rate(lambda: list(encoder.encode_frames(pictures))))
        with tempfile.TemporaryDirectory() as index:
            indexing.append(rate(lambda index=index: whenabouts.index(folder, photos=True, index_dir=index)))
    with table("photos", "MB each", "Indexed a second", "Encoded a second", "Ratio") as row:
        megabytes = fmean(path.stat().st_size for path in paths) / 1e6
        row(megabytes, median(indexing), median(own), f"{median(np.divide(indexing, own)):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
