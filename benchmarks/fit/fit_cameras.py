"""Fits the score's weights in sources/shots/camera/constants.py, and scores each camera by weights fitted without it.

python benchmarks/run.py fit-cameras SETS/cameras/labels.jsonl camera-labels.jsonl
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from support.camera_labels import KINDS, are_right, f1, kinds_of, read_rows, set_name
from support.common import fit_logistic
from support.results import table

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.encoders.rival_texts import rival_words
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.query.parsing import parse_query
from whenabouts.query.parts import parts_of
from whenabouts.query.words import content_stems
from whenabouts.sources.shots.camera import constants
from whenabouts.sources.shots.camera.description import describe
from whenabouts.sources.shots.camera.footage import Footage
from whenabouts.sources.shots.camera.occurrences import Evidence
from whenabouts.sources.shots.grounder import SimilarityGrounder
from whenabouts.store.store import Store

NON_COMMERCIAL = {"living-room.mp4", "office-falls.mp4"}  # of the UR Fall Detection Dataset
ABSENT_WEIGHT = 3.5  # a camera runs all day, and most of what its owner asks about never happens
ADDED_ABSENT_WEIGHT, NEAR_MISS_WEIGHT = 2.0, 0.5
UNEXPECTED = {"animal", "instrument", "weapon", "aircraft", "boat"}  # in no camera, unless its labels name them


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
        added.append(row | {"path": paths[row["video"]], "spans": spans, "weight": 1 if spans else ADDED_ABSENT_WEIGHT})
    return added


def near_misses(rows: list[dict], videos: dict, encoder) -> Iterator[dict]:
    """Things that are not there: alone, in the camera's own scene, and in place of the subject of each event."""
    words, rng = list(rival_words()), random.Random(0)
    for path, video in sorted(videos.items()):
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


def examples(rows: list[dict], videos: dict, encoder) -> dict[str, list]:
    """By camera: the measures of each occurrence, whether it is right, and its weight."""
    found = defaultdict(list)
    for row in rows:
        query, track = parse_query(row["query"]), videos[row["path"]].track()
        if query.change or query.exclusion or row["video"] in NON_COMMERCIAL or not track.foreground:
            continue
        occurrences = Evidence(Footage(track, track.foreground, encoder), describe(query.event, encoder)).occurrences()
        occurrences.sort(key=lambda one: one.measures.get("shortfall", 0))
        for one, right in zip(occurrences, are_right([one.moment for one in occurrences], row["spans"]), strict=True):
            measures = [one.measures.get(name, 0) for name in constants.SCORE_WEIGHTS]
            weight = row.get("weight", 1 if row["spans"] else ABSENT_WEIGHT)
            found[row["video"]].append([*measures, right, weight / len(occurrences) ** 0.5])
    return found


def fitted(by_camera: dict[str, list], left_out: str = "") -> dict[str, float]:
    rows = np.array([one for camera, some in by_camera.items() if camera != left_out for one in some])
    weights = fit_logistic(rows[:, :-2], rows[:, -2], rows[:, -1], penalty=0.2)
    return dict(zip(constants.SCORE_WEIGHTS, weights.round(3).tolist(), strict=True))


def main(labels: list[Path]) -> None:
    encoder, rows = load_encoder(), read_rows(*labels)
    library, grounder = Library(Store(), encoder), SimilarityGrounder(encoder)
    videos = {path: library.video(path) for path in {row["path"] for row in rows}}
    added = added_rows(rows, {path: one.duration for path, one in videos.items()})
    by_camera = examples([*rows, *added, *near_misses(rows, videos, encoder)], videos, encoder)
    print("SCORE_WEIGHTS =", fitted(by_camera))

    scores = defaultdict(list)
    for row in rows:
        with patch.dict(constants.SCORE_WEIGHTS, fitted(by_camera, row["video"])):
            (answer,) = grounder.ground(videos[row["path"]], parse_query(row["query"]).request)
        score = f1([one for one in answer.moments if one.score >= DEFAULT_MIN_SCORE], row["spans"])
        for kind in kinds_of(row):
            scores[row["set"], kind].append(100 * score)
    with table("cameras-held-out", "Set", *KINDS.values()) as add:
        for path in labels:
            add(set_name(path), *(fmean(scores[path, kind]) for kind in KINDS))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
