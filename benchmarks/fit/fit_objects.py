"""Fits data/object_scorer.json, and scores each camera by weights that were fitted without it.

python benchmarks/run.py fit-objects SETS FOOTAGE

The labels say when an event is seen, but not which object it is. So each half second is a bag of sightings, whose
best must fit if the event is there.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from support.camera_labels import camera_scores, read_rows, set_name
from support.results import table

import whenabouts
from whenabouts.core.objects import UNKNOWN
from whenabouts.encoders.rival_texts import rival_words
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import parse_query
from whenabouts.query.parts import parts_of
from whenabouts.query.words import content_stems
from whenabouts.sources.objects.finder import ObjectFinder
from whenabouts.sources.objects.measures import measures_of
from whenabouts.sources.objects.places import looks_of
from whenabouts.sources.objects.scorer import fitted_weights
from whenabouts.sources.objects.subject import subject_of
from whenabouts.sources.objects.watched import Watched
from whenabouts.store.store import Store

NON_COMMERCIAL = {"living-room", "office-falls"}  # of the UR Fall Detection Dataset
ADDED_WEIGHT, NEAR_MISS_WEIGHT, UNDETECTED_WEIGHT = 0.7, 0.3, 0.25
ABSENT_WEIGHT, ELSEWHERE_WEIGHT = 1.0, 1.0  # of the best sighting of an absent event, and of the times outside one
UNEXPECTED = {"animal", "instrument", "weapon", "aircraft", "boat"}  # in no camera, unless its labels name them
STEP, DOUBT = 0.5, 1.0  # seconds; the labels are good to about the second
SOFTNESS, PENALTY = 0.5, 0.3


@dataclass
class Example:
    camera: str
    measures: dict[str, np.ndarray]
    offsets: np.ndarray  # the log of the chance that each sighting does what is asked
    bags: list[tuple[np.ndarray, bool, float]]  # sightings, whether one of them fits, and a weight


def added_rows(rows: list[dict], durations: dict[Path, float]) -> list[dict]:
    """More wordings of the labelled events, and more absent ones. They are only fitted on."""
    known, paths = (
        {(row["video"], row["query"]): row["spans"] for row in rows},
        {row["video"]: row["path"] for row in rows},
    )
    added = []
    for row in read_rows(Path(__file__).with_name("camera_queries.jsonl")):
        spans = known[row["video"], row["same_as"]] if "same_as" in row else []
        if "opposite_of" in row:
            edges = [0, *np.ravel(known[row["video"], row["opposite_of"]]), durations[paths[row["video"]]]]
            spans = [[start, end] for start, end in zip(edges[::2], edges[1::2], strict=True) if end - start > 1.5]
        added.append(row | {"set": Path(), "path": paths[row["video"]], "spans": spans, "weight": ADDED_WEIGHT})
    return added


def near_misses(rows: list[dict], videos: dict, encoder) -> Iterator[dict]:
    """Things that are not there: alone, in the camera's own scene, and in place of the subject of each event."""
    words, rng = list(rival_words()), random.Random(0)
    for path, video in sorted({camera_of(row): (row["path"], videos[row["path"]]) for row in rows}.values()):
        own = [row for row in rows if row["path"] == path and row["spans"]]
        named = content_stems(" ".join(row["query"] for row in own))
        things = [word for word, broader in rival_words().items() if UNEXPECTED & set(broader.split())]
        things = [one for one in things if not (one.endswith("s") or content_stems(one) & named)]
        fits = encoder.rivals[: len(words)] @ video.track().vectors.mean(axis=0)
        endings = [f" {word} the {words[at]}" for at in np.argsort(-fits)[:3] for word in ("in", "by")] + ["", ""]
        for query in (parse_query(row["query"].lower()) for row in own):
            if (parts := parts_of(query.text)) and not (query.change or query.exclusion):
                endings.append(query.text.partition(parts[0])[2])
        for ending in endings:
            yield own[0] | {"query": f"a {rng.choice(things)}{ending}", "spans": [], "weight": NEAR_MISS_WEIGHT}


def camera_of(row: dict) -> str:
    return "actions" if row["set"].parent.name == "actions" else row["path"].stem


def without_detector(track):
    """As a track of an earlier release is."""
    sightings = track.objects.sightings[track.objects.sightings["contrast"] > 0]
    sightings["kind"], sightings["confidence"] = UNKNOWN, 0
    return replace(track, objects=replace(track.objects, sightings=sightings, classes=()))


def example(row: dict, watched: Watched, share: float) -> Example | None:
    query, paths = parse_query(row["query"]), watched.paths
    sought = read_objects(query.event)
    if query.change or query.exclusion or query.is_count or sought.number or sought.others or "region" in row:
        return None
    if (subject := subject_of(looks := looks_of(watched, sought), watched.classes)).is_plain:
        return None
    doing, weight = ObjectFinder(watched).prior(sought), share * row.get("weight", 1)
    may_fit, bags = doing > 0.1, defaultdict(list)
    starts, ends = np.array(row["spans"]).reshape(-1, 2).T
    for time in np.arange(STEP / 2, paths.duration, STEP):
        is_inside = bool(((starts <= time) & (time < ends)).any())
        there = np.flatnonzero((paths.starts <= time) & (time < paths.ends) & may_fit)
        if len(there) and (is_inside or not ((starts - DOUBT <= time) & (time < ends + DOUBT)).any()):
            bags[is_inside].append(there)
    weighed = [(one, True, weight / len(bags[True])) for one in bags[True]]
    weighed += [(one, False, weight * ELSEWHERE_WEIGHT / max(len(bags[False]), 20)) for one in bags[False]]
    if bags[False]:
        weighed.append(
            (np.unique(np.concatenate(bags[False])), False, weight * ABSENT_WEIGHT / (1 + 2 * len(starts[:1])))
        )
    measures = {
        name: np.broadcast_to(value, len(paths)) for name, value in measures_of(watched, looks, subject).items()
    }
    return Example(camera_of(row), measures, np.log(doing.clip(1e-6)), weighed) if weighed and measures else None


def fitted(examples: list[Example], start: dict[str, float] | None = None) -> dict[str, float]:
    names = sorted({name for one in examples for name in one.measures})
    features = np.vstack(
        [np.column_stack([one.measures.get(name, 0 * one.offsets) for name in names]) for one in examples]
    ).astype(np.float32)
    firsts = np.cumsum([0, *(len(one.offsets) for one in examples)])
    bags = [(own + first, *rest) for one, first in zip(examples, firsts, strict=False) for own, *rest in one.bags]
    members, sizes = np.concatenate([one[0] for one in bags]), np.array([len(one[0]) for one in bags])
    signs, weights = np.array([2 * one[1] - 1 for one in bags]), np.array([one[2] for one in bags])
    offsets, starts = np.concatenate([one.offsets for one in examples])[members], np.cumsum(sizes) - sizes
    spreads = np.array([np.sqrt(np.mean(one[one != 0] ** 2)) if one.any() else 1 for one in features.T])
    spreads = np.where(spreads == 1, 0.3, spreads)  # a constant is held back less

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        odds = (features @ (scaled / spreads).astype(np.float32))[members] + offsets
        shares = np.exp((odds - np.repeat(np.maximum.reduceat(odds, starts), sizes)) / SOFTNESS)
        shares /= np.repeat(np.add.reduceat(shares, starts), sizes)
        best = np.add.reduceat(shares * odds, starts)
        slopes = np.repeat(-weights * signs * expit(-signs * best), sizes) * shares
        slopes *= 1 + (odds - np.repeat(best, sizes)) / SOFTNESS
        slope = np.bincount(members, slopes, len(features)).astype(np.float32) @ features / spreads
        return weights @ np.logaddexp(0, -signs * best) + PENALTY * scaled @ scaled, slope + 2 * PENALTY * scaled

    first = spreads * np.array([(start or {}).get(name, 0) for name in names])
    found = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": 120, "ftol": 1e-5}).x / spreads
    return dict(zip(names, found.round(3).tolist(), strict=True))


def all_examples(rows: list[dict]) -> list[Example]:
    encoder = load_encoder()
    library = Library(Store(), encoder)
    videos = {path: library.video(path) for path in {row["path"] for row in rows}}
    rows = [row for row in rows if videos[row["path"]].has_objects and row["kind"] != "tally"]
    added = added_rows(rows, {path: one.duration for path, one in videos.items()})
    rows = [row for row in (*rows, *added, *near_misses(rows, videos, encoder)) if camera_of(row) not in NON_COMMERCIAL]
    examples = []
    for path in sorted({row["path"] for row in rows}):
        whole = videos[path].track()
        for track, share in ((whole, 1), (without_detector(whole), UNDETECTED_WEIGHT)):
            if len((watched := Watched(track, encoder)).paths):
                examples += filter(None, (example(row, watched, share) for row in rows if row["path"] == path))
    return examples


def main(sets: Path, footage: Path) -> None:
    labels = [
        *(sets / name / "labels.jsonl" for name in ("cameras", "pedestrians", "actions")),
        footage / "camera-labels.jsonl",
    ]
    examples = all_examples(rows := read_rows(*labels))
    weights = fitted(examples)
    Path(str(files("whenabouts") / "data/object_scorer.json")).write_text(json.dumps(weights, indent=2) + "\n")

    answers = {}
    for camera in sorted(set(map(camera_of, rows))):
        with patch.dict(
            fitted_weights(), fitted([one for one in examples if one.camera != camera], weights), clear=True
        ):
            for row in (row for row in rows if camera_of(row) == camera):
                top = None if row["kind"] == "tally" else 30
                answers[id(row)] = whenabouts.find(row["query"], row["path"], top=top, region=row.get("region"))
    with table("cameras-held-out", "Set", "F1", "Absent rejected", "Counts") as add:
        for path in labels:
            scores = camera_scores([(row, answers[id(row)]) for row in rows if row["set"] == path])
            add(
                set_name(path),
                *(100 * fmean(scores[kind]) if scores[kind] else "" for kind in ("present", "absent", "tally")),
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
