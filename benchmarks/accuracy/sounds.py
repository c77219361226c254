"""What `find` shows of sounds, at its default least score, and what listening for them costs.

python benchmarks/run.py sounds SETS
"""

import os
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import av
import numpy as np
from support.camera_labels import f1, read_rows
from support.results import table

import whenabouts
from accuracy.cameras import found, whole_video
from whenabouts import Moment
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.encoders.sentence_model import load_sentence_model, sentence_model_name
from whenabouts.sources.sounds.meaning import SoundClasses
from whenabouts.sources.sounds.model_file import model_file
from whenabouts.sources.sounds.tagger import Tagger

NOISE_SECONDS, RATE = 300, 44_100
WORDINGS = tomllib.loads(Path(__file__).with_name("sound_wordings.toml").read_text(encoding="utf-8"))


def figures(rows: list[dict], answer: Callable[[dict], list[Moment]]) -> list[object]:
    scores = [(bool(row["spans"]), 100 * f1(answer(row), row["spans"])) for row in rows]
    present, absent = ([score for is_there, score in scores if is_there == kind] for kind in (True, False))
    return [len(rows), fmean(present) if present else "", fmean(absent)]


def reworded(rows: list[dict], part: str) -> list[dict]:
    return [row | {"query": other} for row in rows for other in WORDINGS[part]["reworded"][row["query"]]]


def absent_everywhere(rows: list[dict], queries: list[str]) -> list[dict]:
    paths = sorted({row["path"] for row in rows})
    return [{"path": path, "query": query, "spans": []} for path in paths for query in queries]


def understood(labels: tuple[str, ...], right: dict[str, list[str]]) -> list[object]:
    """The shares of wordings whose best class is right, and of those that would also be shown if it were heard."""
    classes = SoundClasses(labels, load_sentence_model(sentence_model_name()))
    meanings = {query: classes.meaning(query) for query in right}
    chances = [one.chance for query, one in meanings.items() if labels[one.weights.argmax()] in right[query]]
    shown = sum(chance >= DEFAULT_MIN_SCORE for chance in chances)
    return [len(right), 100 * len(chances) / len(right), 100 * shown / len(right)]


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
    held_out, heard = WORDINGS["held_out"], partial(found, sources="heard")
    with table("sounds", "Method", "Queries", "F1", "Absent rejected") as row:
        row("Whenabouts", *figures(rows, found))
        row("In the wordings used for tuning", *figures(reworded(rows, "tuning"), found))
        row("In held-out wordings", *figures(reworded(rows, "held_out"), found))
        row("Held-out sounds that are not there", *figures(absent_everywhere(rows, held_out["unheard"]), heard))
        row("Held-out queries about the picture", *figures(absent_everywhere(rows, held_out["seen"]), heard))
        row("Blind: the whole video", *figures(rows, whole_video))

    os.environ["OMP_NUM_THREADS"] = "1"
    tagger, duration = Tagger(model_file()), sum(one.duration for one in indexed)
    with table("sounds-meaning", "Wordings", "Queries", "Right class", "And taken for a sound") as row:
        row("Held out, of other kinds of sound", *understood(tagger.classes, held_out["classes"]))
    with tempfile.TemporaryDirectory() as scratch, table("sounds-cost", "Sound", "CPU seconds an hour") as row:
        row("`sounds`", seconds_an_hour(tagger, [one.video for one in indexed], duration))
        row("Noise, with no silence", seconds_an_hour(tagger, [write_noise(Path(scratch, "a.mp4"))], NOISE_SECONDS))


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "sounds")
