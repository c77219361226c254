"""A first install beside an earlier release's, each by its own README, with nothing cached.

python benchmarks/run.py install FOLDER [SETS]

With SETS, both then index and transcribe. It downloads about 4 GB, and takes 8 GB in FOLDER.
The commands of the two take turns, since a machine's speed drifts.
"""

import json
import re
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from support.common import PROJECT, SUPPORT, Run, best_blind, run, spoken_words
from support.results import table

EARLIER = "bbb3b63"
COLUMNS = "Measure", f"`{EARLIER}`", "Now", "Ratio"
TRANSCRIBINGS = 3
PLAIN_COSINE = f"{SUPPORT / 'peers.py'}:SlidingWindow"
COUNT_FOUND = """
import json, sys, whenabouts
for row in map(json.loads, open(sys.argv[1] + "/labels.jsonl")):
    found, (start, end) = whenabouts.find(row["query"], f"{sys.argv[1]}/{row['video']}", top=1), row["spans"][0]
    print(int(bool(found) and start <= found[0].span.middle <= end))
"""


class Install:
    def __init__(self, commit: str, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.folder, self._clone = folder, folder / "clone"
        run("git", "clone", "--quiet", PROJECT, self._clone)
        run("git", "-C", self._clone, "checkout", "--quiet", commit)
        places = {"HF_HOME": "hub", "HF_HUB_CACHE": "hub", "WHENABOUTS_CACHE": "cache", "WHENABOUTS_INDEX": "index"}
        self._env = [
            "env",
            "-C",
            self._clone,
            "-u",
            "PYTHONPATH",
            "-u",
            "PYTHONDONTWRITEBYTECODE",
            "PIP_NO_CACHE_DIR=1",
        ]
        self._env += [f"{name}={folder / place}" for name, place in places.items()]

    def first_answer(self) -> Run:
        readme = (self._clone / "README.md").read_text()
        return run(*self._env, "bash", "-c", re.search(r"^    (python3 .*)", readme, re.MULTILINE)[1])

    def python(self, *arguments: object) -> Run:
        return run(*self._env, ".venv/bin/python", *arguments)

    def whenabouts(self, *arguments: object) -> Run:
        return self.python("-m", "whenabouts", *arguments)

    def gigabytes(self, *places: str) -> float:
        files = (file for place in places for file in (self.folder / place).rglob("*") if not file.is_symlink())
        return sum(file.stat().st_blocks * 512 for file in files) / 1e9

    def transcribe(self, talks: Path) -> Run:
        for transcript in self.folder.glob("index/tracks/*-speech.*"):
            transcript.unlink()
        return self.whenabouts("index", talks, "--speech")

    def word_error_rate(self, talks: Path) -> float:
        errors = total = 0
        for video in talks.glob("*.mp4"):
            lines = map(json.loads, self.whenabouts("transcript", video, "--json").out.splitlines())
            said, written = (
                spoken_words(video.with_suffix(".words").read_text()),
                spoken_words(" ".join(one["text"] for one in lines)),
            )
            errors, total = errors + Levenshtein.distance(said, written), total + len(said)
        return 100 * errors / total

    def phrases_found(self, talks: Path) -> float:
        hits = list(map(int, self.python("-c", COUNT_FOUND, talks).out.split()))
        return 100 * sum(hits) / len(hits)


def compare(row: Callable[..., None], title: str, values: list[float], places: int = 0, has_ratio: bool = True) -> None:
    row(title, *(f"{one:,.{places}f}" for one in values), f"{values[1] / values[0]:.2f}" if has_ratio else "")


def compare_runs(row: Callable[..., None], title: str, turns: list[list[Run]], repeats: int = 1) -> None:
    runs = list(zip(*turns, strict=True))
    compare(row, f"{title}, s", [sum(one.seconds for one in own) / repeats for own in runs])
    compare(row, f"{title}, peak MB", [max(one.megabytes for one in own) for own in runs])


def main(folder: Path, sets: Path | None = None) -> None:
    both = Install(EARLIER, folder / "earlier"), Install("HEAD", folder / "now")
    with table("install", *COLUMNS) as row:
        compare(row, "From a clean clone to the first answer, s", [one.first_answer().seconds for one in both])
        compare(row, "Packages, GB", [one.gigabytes("clone/.venv") for one in both], 2)
        compare(row, "Models after the first search, GB", [one.gigabytes("hub", "cache") for one in both], 2)
    if sets:
        compare_work(both, sets / "reels", sets / "talks")


def compare_work(both: tuple[Install, Install], reels: Path, talks: Path) -> None:
    with table("install-at-work", *COLUMNS) as row:
        show_accuracy = partial(compare, row, places=1, has_ratio=False)
        for one in both:
            one.whenabouts("download", "--speech")
            one.whenabouts("index", talks)
        turns = [[one.whenabouts("index", video) for one in both] for video in sorted(reels.glob("*.mp4"))]
        compare_runs(row, "Indexing `reels`, one command a video", turns)
        ours, plain = (
            [json.loads(one.whenabouts("eval", reels / "labels.jsonl", "--json", *more).out) for one in both]
            for more in ([], ["--model", PLAIN_COSINE])
        )
        show_accuracy("`reels`: mIoU", [one["metrics"]["mIoU"] for one in ours])
        show_accuracy("`reels`: mIoU of the plain cosine, in a 10 s window", [one["metrics"]["mIoU"] for one in plain])
        show_accuracy("`reels`: mIoU of a blind guess", list(map(best_blind, ours)))

        turns = [[one.transcribe(talks) for one in both] for _ in range(TRANSCRIBINGS)]
        compare_runs(row, "Transcribing `talks`", turns, TRANSCRIBINGS)
        show_accuracy("`talks`: word error rate", [one.word_error_rate(talks) for one in both])
        show_accuracy("`talks`: phrases found, %", [one.phrases_found(talks) for one in both])


if __name__ == "__main__":
    main(*(Path(one).resolve() for one in sys.argv[1:]))
