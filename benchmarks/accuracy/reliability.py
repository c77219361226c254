"""How often the moments of each score are right. It draws docs/reliability.png too.

python benchmarks/run.py reliability SETS
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from support.camera_labels import are_right, read_rows
from support.common import PROJECT
from support.results import table

import whenabouts
from accuracy.clip_library import rows_of
from whenabouts import Span
from whenabouts.export.contact_sheet import BLANK, DIM, INK, PAPER, font

BINS = list(pairwise((0.2, 0.4, 0.6, 0.8, 1.0)))
ASKED = {"top": 50, "min_score": BINS[0][0]}
SIDE, MARGIN, BLUE = 520, 110, "#2563e0"

Scored = Iterator[tuple[float, bool]]


def reels(folder: Path) -> Scored:
    for row in rows_of(folder):
        truth = [Span(*span) for span in row["spans"]]
        for one in whenabouts.find(row["query"], folder / row["video"], **ASKED):
            yield one.score, any(one.span.overlap(span) >= min(one.span.length, span.length) / 2 for span in truth)


def cameras(folder: Path) -> Scored:
    for row in read_rows(folder / "labels.jsonl"):
        found = whenabouts.find(row["query"], row["path"], **ASKED)
        yield from zip((one.score for one in found), are_right(found, row["spans"]), strict=True)


def library(folder: Path) -> Scored:
    for row in rows_of(folder):
        yield from (
            (one.score, one.video.name == row["video"]) for one in whenabouts.find(row["query"], folder, **ASKED)
        )


def keywords(folder: Path) -> Scored:
    """A clip counts once, and a doubtful one not at all."""
    for row in rows_of(folder, "keywords.jsonl"):
        found = {one.video.name: one.score for one in reversed(whenabouts.find(row["query"], folder, **ASKED))}
        yield from ((score, name in row["videos"]) for name, score in found.items() if name not in row["doubtful"])


def draw(points: dict[str, list[tuple[float, float, int]]]) -> None:
    sheet = Image.new("RGB", (len(points) * (SIDE + MARGIN) + MARGIN // 2, SIDE + 2 * MARGIN), PAPER)
    pen, small = ImageDraw.Draw(sheet), font(22)
    for number, (name, own) in enumerate(points.items()):
        left = MARGIN + number * (SIDE + MARGIN)

        def at(score: float, share: float, left: int = left) -> tuple[float, float]:
            return left + SIDE * score, MARGIN * 0.7 + SIDE * (1 - share)

        for tick in np.linspace(0, 1, 6):
            pen.line([at(tick, 0), at(tick, 1)], BLANK, 2)
            pen.line([at(0, tick), at(1, tick)], BLANK, 2)
            pen.text(at(tick, -0.02), f"{tick:.1f}", DIM, small, anchor="ma")
            pen.text(at(-0.02, tick), f"{tick:.1f}", DIM, small, anchor="rm")
        pen.line([at(0, 0), at(1, 1)], DIM, 2)
        pen.line([at(score, share) for score, share, _ in own], BLUE, 4)
        for score, share, moments in own:
            pen.circle(at(score, share), 9, BLUE)
            pen.text(at(score + 0.025, share - 0.02), str(moments), BLUE, small)
        pen.text(at(0, 1.04), f"{name}: share that are right", INK, font(26), anchor="ld")
        pen.text(at(0.5, -0.1), "Mean score, with the number of moments", DIM, small, anchor="ma")
    sheet.save(PROJECT / "docs/reliability.png", optimize=True)


def main(sets: Path) -> None:
    points = {}
    with table("reliability", "Share that are right, by score", *(f"{low:g} to {high:g}" for low, high in BINS)) as row:
        for scored, folder in ((reels, "reels"), (cameras, "cameras"), (library, "library"), (keywords, "library")):
            name, (scores, right) = scored.__name__, np.array(list(scored(sets / folder))).T
            insides = [(scores >= low) & ((scores < high) | (high == 1)) for low, high in BINS]
            points[name] = [(scores[one].mean(), right[one].mean(), one.sum()) for one in insides]
            row(f"`{name}`", *(f"{share:.2f}" for _, share, _ in points[name]))
    draw(points)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
