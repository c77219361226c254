"""A person or a vehicle is taught from one stretch of a fixed camera, and looked for in the rest.

python benchmarks/run.py named-things SETS [GT]

GT is `gt/gt.txt` of MOTChallenge's PETS09-S2L1, the annotators' boxes of `pedestrians`. F1 is by time. There
the box must be that person's too. "Plain" takes the half of the frames that are most like the stretch, by their cosine.
The blind guess is that every person or vehicle is the one.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from support.camera_labels import read_rows
from support.results import table

import whenabouts
from whenabouts import Box, Match, Span
from whenabouts.core import boxes as geometry
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.store.store import Store

NAME, STEP, STRETCH = "Benchmark", 0.5, 6.0  # seconds
PETS_RATE, PETS_SIZE, LEAST_IOU = 7, (768, 576), 0.3
# The queries of `cameras` that describe one individual, who is there for longer than a stretch.
INDIVIDUALS = {
    "pavement": ("a man in a brown jacket",),
    "shop-front": ("a man in a red top",),
    "car-park": ("a person in a white shirt walking across the lot",),
    "truck-side": ("a man in a purple T-shirt on the road", "a woman with long dark hair"),
    "ped2": ("a small white utility truck",),
    "office-falls": (
        "a man in green shorts",
        "a man in a grey T-shirt and black shorts",
        "a man in a checked shirt and jeans",
    ),
    "home-falls": ("a man in a dark jacket", "a man in a light grey sweater"),
}


class Individual(NamedTuple):
    video: Path
    stretch: Span
    box: Box | None  # in the middle of that
    there: dict[float, np.ndarray | None]  # each time at which it is there, with its box if that is known


def of_cameras(folder: Path) -> Iterator[Individual]:
    """No box is drawn, so the clearest object of the stretch is taken."""
    for row in read_rows(folder / "labels.jsonl"):
        if row["query"] in INDIVIDUALS.get(row["path"].stem, ()):
            first = Span(*row["spans"][0])
            stretch = first if row["spans"][1:] else Span(first.start, first.start + STRETCH)
            times = (time for start, end in row["spans"] for time in np.arange(np.ceil(start / STEP) * STEP, end, STEP))
            yield Individual(row["path"], stretch, None, dict.fromkeys(map(float, times)))


def of_pedestrians(video: Path, truth: Path) -> Iterator[Individual]:
    rows = np.loadtxt(truth, delimiter=",")
    for person in np.unique(rows[:, 1]):
        boxes = {int(one[0]) - 1: one[2:6] / (PETS_SIZE * 2) for one in rows[rows[:, 1] == person]}
        times = np.arange(0, (max(boxes) + 1) / PETS_RATE, STEP).tolist()
        there = {time: boxes[frame] for time in times if (frame := round(time * PETS_RATE)) in boxes}
        middle = min(there) + STRETCH / 2
        yield Individual(
            video, Span(min(there), min(there) + STRETCH), Box.around(there[middle][None].clip(0, 1)), there
        )


def sightings(matches: list[Match], times: np.ndarray, with_boxes: bool) -> dict[float, list]:
    found: dict[float, list] = {}
    for match in matches:
        for path in match.paths if with_boxes else [None]:
            points = path and np.array([(time, *box) for time, box in path])
            start, end = (points[0, 0] - STEP, points[-1, 0] + STEP) if path else (match.start, match.end)
            for time in times[(times >= start) & (times < end)].tolist():
                box = np.array([np.interp(time, points[:, 0], one) for one in points.T[1:]]) if path else None
                found[time] = [*found.get(time, []), box] if path else [None]
    return found


def f1_of(one: Individual, found: dict[float, list]) -> float:
    rest = {time: own for time, own in found.items() if not one.stretch.start <= time < one.stretch.end}
    truth = {time: box for time, box in one.there.items() if not one.stretch.start <= time < one.stretch.end}
    hits = sum(
        time in truth
        and any(box is None or truth[time] is None or geometry.iou(box, truth[time]) > LEAST_IOU for box in own)
        for time, own in rest.items()
    )
    return 200 * hits / (sum(map(len, rest.values())) + len(truth))


def scores(one: Individual) -> list[float]:
    has_boxes = any(box is not None for box in one.there.values())
    when = f"{one.stretch.middle}" if has_boxes else f"{one.stretch.start}-{one.stretch.end}"
    with suppress(whenabouts.InputError):
        whenabouts.forget(NAME)
    sort = whenabouts.teach(NAME, f"{one.video}@{when}" + (f"@{','.join(map(str, one.box))}" if one.box else "")).sort
    ours, everyone = (whenabouts.find(query, one.video, top=1000) for query in (NAME, sort))
    whenabouts.forget(NAME)
    track = Library(Store(), load_encoder()).video(one.video).track()
    times = np.arange(0, track.duration, STEP)
    frames = track.vectors[np.searchsorted(track.times, times, "right") - 1]
    likeness = frames @ frames[(times >= one.stretch.start) & (times < one.stretch.end)].mean(axis=0)
    plain = {time: [None] for time in times[likeness > np.median(likeness)].tolist()}
    return [
        f1_of(one, own) for own in (sightings(ours, times, has_boxes), plain, sightings(everyone, times, has_boxes))
    ]


def main(sets: Path, truth: Path | None = None) -> None:
    groups = {"cameras": list(of_cameras(sets / "cameras"))}
    groups |= {"pedestrians": list(of_pedestrians(sets / "pedestrians/pets.mp4", truth))} if truth else {}
    with table("named-things", "Set", "Taught", "F1", "Plain cosine", "Blind") as row:
        for name, individuals in groups.items():
            row(f"`{name}`", len(individuals), *np.mean(list(map(scores, individuals)), axis=0).tolist())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
