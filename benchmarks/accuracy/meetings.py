"""Chapters and agendas from speech alone: a synthetic voice with noise, over a plain picture.

python benchmarks/run.py meetings FOLDER

It needs ffmpeg and `pip install piper-tts`.
"""

import random
import sys
from pathlib import Path
from statistics import fmean

import numpy as np
from support.common import SUPPORT, starts_f1
from support.results import table
from support.voices import RATE, piper_voice, write_video

import whenabouts

LINES = (SUPPORT / "topics.txt").read_text().splitlines()[1:]
TOPICS = [
    (title, [f"{one}." for one in text[:-1].split(". ")]) for title, _, text in (one.partition(" | ") for one in LINES)
]
MEETINGS = TOPICS[8:14], TOPICS[14:]


def record(topics: list[tuple[str, list[str]]], path: Path) -> list[float]:
    """Gives the topics' starts, and the end. The pause between two is like any other."""
    speak, rng, sound, starts = piper_voice(), random.Random(0), np.zeros(0), []
    for _, sentences in topics:
        starts.append(len(sound) / RATE)
        for sentence in sentences:
            sound = np.concatenate([sound, speak(sentence), np.zeros(round(rng.uniform(0.2, 1) * RATE))])
    write_video(path, sound)
    return [*starts, len(sound) / RATE]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    columns = "Chapters, F1", "Blind: even parts", "Agenda items placed in their topic, %", "Without speech"
    with table("meetings", "Topics", *columns) as row:
        for number, topics in enumerate(MEETINGS):
            *starts, end = edges = record(topics, video := folder / f"meeting{number}.mp4")
            found = whenabouts.chapters(video, speech=True, index_dir=folder / "index")
            print([(round(one.start), one.query) for one in found], list(map(round, starts)), file=sys.stderr)
            even = [at * end / len(starts) for at in range(len(starts))]
            placed = []
            for speech in (None, False):
                items = whenabouts.align(
                    [title for title, _ in topics], video, speech=speech, index_dir=folder / "index"
                )
                placed.append(
                    100
                    * fmean(bool(one) and edges[at] <= one.span.middle < edges[at + 1] for at, one in enumerate(items))
                )
            row(
                len(topics), *(f"{starts_f1(one, starts):.2f}" for one in ([one.start for one in found], even)), *placed
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
