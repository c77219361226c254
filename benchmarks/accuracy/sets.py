"""Every set that is in SETS, beside the plain cosine and a blind guess.

python benchmarks/run.py sets SETS [SET...]

What the index lacks is indexed first, so a second run only searches. It is a check to run before and after a change:
the table is printed and not saved, since its rows depend on the sets that are there.
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from support.camera_labels import count_agreement, f1, read_rows
from support.common import SUPPORT, best_blind, evaluate, labelled_sets, spoken_words
from support.peers import SlidingWindow
from support.results import as_cell, markdown_row

import whenabouts
from accuracy import clip_library
from accuracy.cameras import whole_video
from whenabouts import Moment, Request, Video
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.store.store import Store

COLUMNS = "Set", "Measure", "Whenabouts", "Plain cosine", "Blind"
NONE = ""  # where a baseline does not apply

Figures = Iterator[tuple[str, object, object, object]]  # a measure's name, and a figure for each method


def first_moments(folder: Path) -> Figures:
    """As `eval` scores them."""
    labels, _, options = labelled_sets(folder.parent).get(folder.name, (folder / "labels.jsonl", None, []))
    ours = evaluate(labels, *options)
    plain = evaluate(labels, *options, "--model", f"{SUPPORT / 'peers.py'}:SlidingWindow")
    for metric in ("mIoU", "R1@0.5"):
        yield metric, ours["metrics"][metric], plain["metrics"][metric], best_blind(ours, metric)
    if "absent_rejected" in ours["metrics"]:
        yield "Absent rejected", ours["metrics"]["absent_rejected"], NONE, 0.0


def all_moments(folder: Path, **options: bool) -> Figures:
    """What `find` shows of each video. Each baseline gives one moment: the best ten seconds, or the whole video."""
    whenabouts.index(folder, **options)
    scores = defaultdict(list)
    for row in read_rows(folder / "labels.jsonl"):
        is_count = row["kind"] == "tally"
        ours = whenabouts.find(row["query"], row["path"], top=None if is_count else 30, region=row.get("region"))
        answers = ours, _best_window(row), whole_video(row)
        if is_count:
            scores["Counts"].append([count_agreement(len(one), row["count"]) for one in answers])
        else:
            scores["F1" if row["spans"] else "Absent rejected"].append([f1(one, row["spans"]) for one in answers])
    for measure, some in scores.items():
        yield measure, *(100 * np.mean(some, axis=0))


def clips(folder: Path) -> Figures:
    """Captions, and then keywords, asked of the whole folder."""
    names = [path.name for path in _videos_in(folder)]
    ours = clip_library.figures(folder, partial(whenabouts.find, paths=folder))
    plain = clip_library.first_by_cosine(folder)
    blind = 100 / len(names), 100 / len(names), 1 - 1 / len(names), 0.0
    yield from zip(clip_library.COLUMNS, ours, (plain, NONE, NONE, NONE), blind, strict=True)
    if (folder / "keywords.jsonl").exists():
        measures = (f"Keywords: {one}" for one in clip_library.KEYWORD_COLUMNS)
        yield from zip(measures, *clip_library.keyword_rows(folder).values(), strict=True)


def ranked_clips(folder: Path) -> Figures:
    """Clips with no moment come last. The blind guess is the order of the names, which is random."""
    names, scores = [path.name for path in _videos_in(folder)], []
    for row in _rows(folder / "labels.jsonl"):
        ours = [one.video.name for one in whenabouts.find(row["query"], folder, top=1000, min_score=0)]
        rankings = list(dict.fromkeys(ours + names)), _by_cosine(row["query"], folder), names
        scores.append([average_precision(one, row["videos"]) for one in rankings])
    yield "Average precision", *(100 * np.mean(scores, axis=0))


def talks(folder: Path) -> Figures:
    """A phrase is found if the middle of the first moment lies in its utterance."""
    whenabouts.index(folder, speech=True)
    said = {path: spoken_words(path.with_suffix(".words").read_text()) for path in _videos_in(folder)}
    written = {path: spoken_words(" ".join(line.text for line in whenabouts.transcript(path))) for path in said}
    errors = sum(Levenshtein.distance(said[path], written[path]) for path in said)
    yield "Word error rate", 100 * errors / sum(map(len, said.values())), NONE, NONE
    hits = []
    for row in read_rows(folder / "labels.jsonl"):
        (start, end), answers = row["spans"][0], (whenabouts.find(row["query"], row["path"], top=1), whole_video(row))
        hits.append([any(start <= one.span.middle <= end for one in found) for found in answers])
    ours, blind = 100 * np.mean(hits, axis=0)
    yield "Phrases found", ours, NONE, blind


SCORERS: dict[str, Callable[[Path], Figures]] = {
    **dict.fromkeys(("reels", "reels-train", "order", "activitynet", "charades", "charades-features"), first_moments),
    "library": clips,
    **dict.fromkeys(("cameras", "pedestrians", "actions"), all_moments),
    "night": ranked_clips,
    "sounds": partial(all_moments, sounds=True),
    "talks": talks,
}


def average_precision(ranking: Sequence[str], right: Sequence[str]) -> float:
    is_right = np.isin(ranking, right)
    return float((is_right.cumsum() / np.arange(1, len(ranking) + 1))[is_right].mean())


def _rows(labels: Path) -> list[dict]:
    return [json.loads(line) for line in labels.read_text().splitlines()]


def _videos_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.mp4"))


@cache
def _video(path: Path) -> Video:
    return Library(Store(), load_encoder()).video(path)


def _best_window(row: dict) -> Sequence[Moment]:
    return SlidingWindow(load_encoder()).ground(_video(row["path"]), Request((row["query"],)))[0].moments


def _by_cosine(query: str, folder: Path) -> list[str]:
    cosines, paths = clip_library.cosines(query, folder), _videos_in(folder)
    return [paths[at].name for at in np.argsort(-cosines)]


def main(sets: Path, *chosen: str) -> None:
    if unknown := set(chosen) - set(SCORERS):
        sys.exit(f"There is no set {min(unknown)!r}. The sets are {', '.join(SCORERS)}.")
    names = chosen or tuple(SCORERS)
    if not (present := [name for name in names if (sets / name).is_dir()]):
        sys.exit(f"{sets} has none of {', '.join(names)}.")
    os.environ["TZ"] = "UTC"  # that of the times of day in queries
    time.tzset()
    print(markdown_row(COLUMNS))
    for name in present:
        for figures in SCORERS[name](sets / name):
            print(markdown_row([f"`{name}`", *map(as_cell, figures)]), flush=True)
    if missing := [name for name in names if name not in present]:
        print(f"Not in {sets}: {', '.join(missing)}", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
