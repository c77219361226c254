"""Speech search on ten minutes of generated narration over two reels. It needs ffmpeg and `pip install piper-tts`.

python benchmarks/run.py speech SETS FOLDER
"""

import json
import random
import sys
import time
from pathlib import Path

import numpy as np
from support.common import SUPPORT, WHENABOUTS, best_blind, evaluate, run
from support.results import table
from support.voices import RATE, piper_voice, write_wave

from whenabouts.media.stills import read_duration

TITLES = {
    "quoted": "Phrases, quoted",
    "unquoted": "Phrases, unquoted",
    "paraphrased": "Paraphrases",
    "visual": "The reels' own captions",
}


def narrate(path: Path, seconds: float) -> list[tuple[str, str, list[float]]]:
    """Each sentence that fits, with its paraphrase and its span."""
    rng, sound, spoken = random.Random(0), np.zeros(0, np.int16), []
    for line in (SUPPORT / "narration.txt").read_text().splitlines()[1:]:
        sentence, _, paraphrase = line.partition(" | ")
        samples = piper_voice()(sentence)
        start = len(sound) + round(rng.uniform(0.1, 1) * RATE)
        if start + len(samples) > seconds * RATE:
            break
        sound = np.concatenate([sound, np.zeros(start - len(sound), np.int16), samples])
        spoken.append((sentence, paraphrase, [start / RATE, len(sound) / RATE]))
    write_wave(path, sound)
    return spoken


def build(reels: Path, folder: Path) -> None:
    labels = list(map(json.loads, (reels / "labels.jsonl").read_text().splitlines()))
    names = sorted({one["video"] for one in labels})[:2]
    lengths = [read_duration(reels / name) for name in names]
    spoken = narrate(folder / "narration.wav", min(sum(lengths), 600))
    (folder / "reels.txt").write_text("".join(f"file '{reels.resolve() / name}'\n" for name in names))
    inputs = "-f", "concat", "-safe", 0, "-i", folder / "reels.txt", "-i", folder / "narration.wav"
    run("ffmpeg", "-v", "error", "-y", *inputs, "-map", "0:v", "-map", "1:a", "-c:v", "copy", folder / "narrated.mp4")

    def phrase(sentence: str) -> str:
        words = sentence.rstrip(".").split()
        first = random.Random(sentence).randint(0, len(words) - 4)
        return " ".join(words[first : first + 4])

    sets = {
        "quoted": [(f'"{phrase(sentence)}"', span) for sentence, _, span in spoken],
        "unquoted": [(phrase(sentence), span) for sentence, _, span in spoken],
        "paraphrased": [(paraphrase, span) for _, paraphrase, span in spoken if paraphrase],
        "visual": [
            (one["query"], [time + names.index(one["video"]) * lengths[0] for time in one["spans"][0]])
            for one in labels
            if one["video"] in names and one["spans"]
        ],
    }
    for name, queries in sets.items():
        rows = ({"video": "narrated.mp4", "query": query, "spans": [span]} for query, span in queries)
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(one) + "\n" for one in rows))


def main(sets: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "visual.jsonl").exists():
        build(sets / "reels", folder)
    video, index = folder / "narrated.mp4", ("--index", folder / "index")
    run(*WHENABOUTS, "index", video, *index, "--speech")

    with table("speech", "Queries", "Count", "R1@0.5", "mIoU", "R1@0.5 without speech", "Blind R1@0.5") as row:
        for name, title in TITLES.items():
            heard, deaf = (evaluate(folder / f"{name}.jsonl", *index, *more) for more in (["--speech"], []))
            ours, blind = heard["metrics"], best_blind(heard, "R1@0.5")
            row(title, heard["queries"], ours["R1@0.5"], ours["mIoU"], deaf["metrics"]["R1@0.5"], blind)

    for transcript in folder.glob("index/tracks/*-speech.*"):
        transcript.unlink()
    started = time.perf_counter()
    run(*WHENABOUTS, "index", video, *index, "--speech")
    speed = read_duration(video) / (time.perf_counter() - started)
    print(f"\nTranscribing, as a whole process: {speed:.1f} times real time")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
