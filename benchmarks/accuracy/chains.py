"""Chains, ordinals, "until", "between" and "within", on reels in which one clip comes three times. Needs ffmpeg.

python benchmarks/run.py chains SETS FOLDER

The reels are cut from the clips of `library`, as those of `order` are, and the queries are their captions, joined by
templates. Half of the reels are for tuning, and the other half are reported. FOLDER keeps them.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from support.common import SUPPORT, best_blind, evaluate, run
from support.results import table

import whenabouts
from whenabouts import Span
from whenabouts.media.stills import read_duration

REELS, SECONDS = 24, 8
LAYOUTS = "BACDAEAF", "ABCADEAF", "BCADAEFA"  # A is the clip that recurs
NTH = "first", "second", "third"


def queries(layout: str, captions: dict[str, str], rng: random.Random) -> Iterator[tuple[str, str, int, int]]:
    """Each has its kind, and the first and last clip of its answer."""
    own, a = [at for at, name in enumerate(layout) if name == "A"], captions["A"]
    inner = [at for at in own if 0 < at < len(layout) - 1]

    def caption(at: int) -> str:
        return captions[layout[at]]

    at = rng.choice(inner)
    yield "Chains", f"{a} after {caption(at - 1)}, before {caption(at + 1)}", at, at
    at = rng.choice(inner)
    yield "Chains", f"{caption(at - 1)}, then {a}, then {caption(at + 1)}", at - 1, at + 1
    at = rng.choice([one for one in own if one > 1 and layout[one - 2] != "A"])
    yield "Chains", f"{a} after {caption(at - 1)} after {caption(at - 2)}", at, at
    nth = rng.randrange(3)
    yield "Ordinals", f"the {NTH[nth]} time {a}", own[nth], own[nth]
    yield "Ordinals", f"{a} for the last time", own[-1], own[-1]
    at = rng.choice(inner)
    yield "Between", f"{a} between {caption(at - 1)} and {caption(at + 1)}", at, at
    at = rng.choice(inner)
    yield "Until", f"{a} until {caption(at + 1)}", at, at
    at, near = rng.choice([(one, one + step) for one in own for step in (-1, 1) if _is_beside_one(layout, one + step)])
    yield "Within", f"{a} within five seconds of {caption(near)}", at, at


def _is_beside_one(layout: str, at: int) -> bool:
    return 0 <= at < len(layout) and layout[max(at - 1, 0) : at + 2].count("A") == 1


def build(sets: Path, folder: Path) -> list[dict]:
    clips = _clips(sets)
    rng, rows = random.Random(0), []
    rng.shuffle(clips)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(REELS):
        layout, own = LAYOUTS[number % len(LAYOUTS)], dict(zip("ABCDEF", clips[6 * number :], strict=False))
        if not (video := folder / f"chain{number:02}.mp4").exists():
            inputs = [part for name in layout for part in ("-t", SECONDS, "-i", own[name][0])]
            fitted = "".join(f"[{at}:v]fps=15,scale=320:240,setsar=1[v{at}];" for at in range(len(layout)))
            joined = "".join(f"[v{at}]" for at in range(len(layout))) + f"concat=n={len(layout)}"
            run(
                "ffmpeg",
                "-v",
                "error",
                *inputs,
                "-filter_complex",
                fitted + joined,
                "-an",
                "-preset",
                "veryfast",
                video,
            )
        for kind, query, first, last in queries(layout, {name: one[1] for name, one in own.items()}, rng):
            spans = [[first * SECONDS, (last + 1) * SECONDS]]
            rows.append({"video": video.name, "query": query, "spans": spans, "kind": kind, "is_tuned_on": number % 2})
    return rows


def _clips(sets: Path) -> list[tuple[Path, str]]:
    rows = map(json.loads, (sets / "library/labels.jsonl").read_text().splitlines())
    clips = [(sets / "library" / row["video"], row["query"].rstrip(". ")) for row in rows if row.get("video")]
    return [one for one in clips if read_duration(one[0]) >= SECONDS]


def main(sets: Path, folder: Path, half: str = "reported") -> None:
    rows = [row for row in build(sets, folder) if row["is_tuned_on"] == (half == "tuning")]
    by_kind = defaultdict(list)
    for row in rows:
        first = whenabouts.find(row["query"], folder / row["video"], top=1, min_score=0)
        row["is_first"] = bool(first) and first[0].span.iou(Span(*row["spans"][0])) >= 0.5
        row["is_shown"] = row["is_first"] and first[0].score >= 0.2
        by_kind[row["kind"]].append(row)
    columns = "Sentences", "Queries", "R1@0.5", "And over the threshold", "Plain cosine", "Blind"
    with table("chains", *columns) as add:
        for kind, own in (*by_kind.items(), ("All", rows)):
            labels = folder / "labels.jsonl"
            labels.write_text(
                "".join(json.dumps({key: row[key] for key in ("video", "query", "spans")}) + "\n" for row in own)
            )
            plain = evaluate(labels, "--model", f"{SUPPORT / 'peers.py'}:SlidingWindow")
            ours = (100 * fmean(row[key] for row in own) for key in ("is_first", "is_shown"))
            add(kind, len(own), *ours, plain["metrics"]["R1@0.5"], best_blind(plain, "R1@0.5"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
