"""What a few verdicts gain. The judged moments are left out of every score.

python benchmarks/run.py feedback SETS

"The first" are the best of the search as it stood. "As offered" judges the first, and then each time the first of the
doubtful moments. On `cameras`, each time that a thing is there serves as the example in turn.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from support.camera_labels import f1, read_rows
from support.peers import SlidingWindow
from support.results import table

import whenabouts
from accuracy.cameras import whole_video
from accuracy.clip_library import cosines, rows_of
from accuracy.sets import average_precision
from whenabouts import Match, Moment, Span
from whenabouts.loading import load_encoder

COLUMNS = "With no feedback", "With feedback", "Gain", "Plain cosine", "Blind"


def clips_of(matches: list[Match]) -> list[str]:
    return list(dict.fromkeys(one.video.name for one in matches))


def judged_clips(folder: Path, row: dict, count: int, as_offered: bool, labels: Path) -> list[float] | None:
    """Average precisions, or None if no right clip is left."""
    query, right, names = row["query"], set(row["videos"]), [path.name for path in sorted(folder.glob("*.mp4"))]
    before, passed = whenabouts.find(query, folder, top=1000, min_score=0), set(row.get("doubtful", ()))
    offered: tuple[Match, ...] = ()
    for _ in range(count):
        match = next(one for one in (*offered, *before) if one.video.name not in passed)
        passed.add(match.video.name)
        whenabouts.judge(query, labels, **{"right" if match.video.name in right else "wrong": match})
        offered = whenabouts.ask(query, folder, labels=labels).doubtful if as_offered else ()
    after = whenabouts.find(query, folder, top=1000, min_score=0, labels=labels)
    plain = [names[at] for at in np.argsort(-cosines(query, folder))]
    rankings = (list(dict.fromkeys(one + names)) for one in (clips_of(before), clips_of(after), plain, []))
    rests = ([name for name in one if name not in passed] for one in rankings)
    return [100 * average_precision(one, sorted(right)) for one in rests] if right - passed else None


def shown_clips(folder: Path, row: dict, labels: Path) -> list[float]:
    """The F1 of the clips that pass the default threshold, without the labels and with them."""
    judged = {Path(json.loads(line)["video"]).name for line in labels.read_text().splitlines()}
    passed, scores = judged | set(row.get("doubtful", ())), []
    for own in (None, labels):
        shown, truth = (
            set(clips_of(whenabouts.find(row["query"], folder, top=60, labels=own))) - passed,
            set(row["videos"]) - passed,
        )
        scores.append(200 * len(shown & truth) / (len(shown) + len(truth)) if shown or truth else 100)
    return scores


def one_example(row: dict, at: int, labels: Path) -> list[float]:
    example, rest = Span(*row["spans"][at]), row["spans"][:at] + row["spans"][at + 1 :]
    whenabouts.judge(row["query"], labels, right=f"{row['path']}@{example.start}-{example.end}")

    def score(found: list[Moment]) -> float:
        return 100 * f1(
            [one for one in found if one.span.overlap(example) < min(one.span.length, example.length) / 2], rest
        )

    plain = whenabouts.find(row["query"], row["path"], model=SlidingWindow(load_encoder()), min_score=0, top=2)
    searches = (whenabouts.find(row["query"], row["path"], top=30, labels=own) for own in (None, labels))
    return [*map(score, searches), score(plain), 100 * f1(whole_video(row), rest)]


def figures(scores: list[list[float] | None]) -> list[object]:
    before, after, *baselines = np.mean([one for one in scores if one], axis=0).tolist()
    return [sum(map(bool, scores)), before, after, f"{after - before:+.1f}", *(baselines or ["", ""])]


def main(sets: Path, new_file: Callable[[], Path]) -> None:
    with table("feedback", "Set", "Verdicts", "Measure", "Queries", *COLUMNS) as row:
        for name, file, count in (("library", "keywords.jsonl", 4), ("night", "labels.jsonl", 6)):
            rows = [one for one in rows_of(sets / name, file) if one["videos"]]
            for title, as_offered in (("The first", False), ("As offered,", True)):
                files = [new_file() for _ in rows]
                scores = [
                    judged_clips(sets / name, one, count, as_offered, own) for one, own in zip(rows, files, strict=True)
                ]
                row(f"`{name}`", f"{title} {count}", "Average precision", *figures(scores))
                if not as_offered:
                    shown = [shown_clips(sets / name, *pair) for pair in zip(rows, files, strict=True)]
                    row(f"`{name}`", f"{title} {count}", "F1", *figures(shown))
        recurring = [
            one for one in read_rows(sets / "cameras/labels.jsonl") if one["kind"] == "thing" and one["spans"][1:]
        ]
        each = [[one_example(one, at, new_file()) for at in range(len(one["spans"]))] for one in recurring]
        row("`cameras`", "The first time", "F1", *figures([one[0] for one in each]))
        row("`cameras`", "Any one time", "F1", *figures([list(map(fmean, zip(*one, strict=True))) for one in each]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), lambda: Path(tempfile.mkdtemp(dir=scratch), "labels.jsonl"))
