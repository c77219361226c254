"""What `find` shows of sounds, at its default least score, and what listening for them costs.

python benchmarks/run.py sounds SETS
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import av
import numpy as np
from support.camera_labels import f1, read_rows
from support.results import table

import whenabouts
from accuracy.cameras import found, whole_video
from whenabouts import Moment
from whenabouts.sources.sounds.model_file import model_file
from whenabouts.sources.sounds.tagger import Tagger

NOISE_SECONDS, RATE = 300, 44_100
# Model-written.
OTHER_WORDINGS = {
    "a dog barks": ["When did the dog bark?", "barking", "a puppy yapping", "dogs barking outside"],
    "the sound of rain": ["it is raining", "rainfall", "a downpour"],
    "waves breaking": ["the sea", "surf on the shore", "ocean waves crashing"],
    "a baby cries": ["an infant wailing", "when did the baby start crying?", "crying"],
    "a clock ticking": ["tick tock", "the ticking of a watch"],
    "someone sneezes": ["a sneeze", "did anyone sneeze?", "achoo"],
    "a helicopter": ["a chopper flying overhead", "helicopter noise", "the sound of rotor blades"],
    "a chainsaw": ["someone uses a chain saw", "a power saw cutting wood"],
    "a rooster crows": ["a cockerel", "cock-a-doodle-doo", "a cock crowing at dawn"],
    "a crackling fire": ["a campfire burning"],
}


def figures(rows: list[dict], answer: Callable[[dict], list[Moment]]) -> list[object]:
    scores = [(bool(row["spans"]), 100 * f1(answer(row), row["spans"])) for row in rows]
    return [len(rows), *(fmean(score for is_there, score in scores if is_there == kind) for kind in (True, False))]


def write_noise(file: Path) -> Path:
    """One channel of it, beside a black picture."""
    rng, black = np.random.default_rng(0), np.zeros((64, 64, 3), np.uint8)
    with av.open(file, "w") as out:
        picture, sound = out.add_stream("mpeg4", 1, width=64, height=64), out.add_stream("aac", RATE, layout="mono")
        for second in range(NOISE_SECONDS):
            noise = av.AudioFrame.from_ndarray(rng.integers(-3000, 3000, (1, RATE), np.int16), layout="mono")
            noise.sample_rate, noise.pts = RATE, second * RATE
            out.mux([*picture.encode(av.VideoFrame.from_ndarray(black)), *sound.encode(noise)])
        out.mux([*picture.encode(), *sound.encode()])
    return file


def seconds_an_hour(tagger: Tagger, files: list[Path], duration: float) -> str:
    """Of CPU time, for decoding the sound and tagging it."""
    started = time.process_time()
    for file in files:
        tagger.tag(file, lambda seconds: None)
    return f"{(time.process_time() - started) * 3600 / duration:.0f}"


def main(folder: Path) -> None:
    indexed, rows = whenabouts.index(folder, sounds=True), read_rows(folder / "labels.jsonl")
    reworded = [row | {"query": other} for row in rows for other in OTHER_WORDINGS[row["query"]]]
    with table("sounds", "Method", "Queries", "F1", "Absent rejected") as row:
        row("Whenabouts", *figures(rows, found))
        row("In other wordings", *figures(reworded, found))
        row("Blind: the whole video", *figures(rows, whole_video))

    os.environ["OMP_NUM_THREADS"] = "1"
    tagger, duration = Tagger(model_file()), sum(one.duration for one in indexed)
    with tempfile.TemporaryDirectory() as scratch, table("sounds-cost", "Sound", "CPU seconds an hour") as row:
        row("`sounds`", seconds_an_hour(tagger, [one.video for one in indexed], duration))
        row("Noise, with no silence", seconds_an_hour(tagger, [write_noise(Path(scratch, "a.mp4"))], NOISE_SECONDS))


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "sounds")
