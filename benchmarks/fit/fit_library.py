"""Fits `CLIP_WEIGHTS` and `PER_BREVITY` on `reels-train`, and checks short queries on `reels`.

python benchmarks/run.py fit-library SETS
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from support.common import fit_logistic
from support.reel_clips import SHORT_QUERIES, Clip, clips_of
from support.results import table

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.types import Request
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.search.calibration import Collection
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.confidence import brevity, log_odds
from whenabouts.sources.shots.grounder import SimilarityGrounder
from whenabouts.sources.shots.timeline import Timeline
from whenabouts.store.store import Store

LIBRARY_SIZES = 10, 10, 10, 10, 30, 30, 80, 200, 240
CAPTION_STEP = 6  # of all the captions, so many apart are asked
LEAST_EVIDENCE = 2.0  # logits: a wrong clip with less is never shown, and is not fitted on


def clip_weights(clips: list[Clip], encoder: Encoder) -> dict[str, float]:
    """On libraries of several sizes, each asked its own captions, half as many absent ones, and the short queries."""
    timelines = [Timeline(clip.track, encoder.background, encoder.logit_scale) for clip in clips]
    captions = [(at, caption) for at, clip in enumerate(clips) for caption in clip.captions][::CAPTION_STEP]
    shown, rng, rows = {one: [clip.shows(one) for clip in clips] for one in SHORT_QUERIES}, np.random.default_rng(0), []
    for size in LIBRARY_SIZES:
        chosen = rng.choice(len(clips), size, replace=False).tolist()
        mean = np.mean([clips[at].track.vectors.mean(axis=0) for at in chosen], axis=0)
        collection = Collection(sum(timelines[at].scenes for at in chosen), mean)
        own, absent = ([one for one in captions if (one[0] in chosen) == is_own] for is_own in (True, False))
        asked = own + [absent[at] for at in rng.permutation(len(absent))[: len(own) // 2]]
        truths = [(query, np.arange(len(clips)) == at) for at, query in asked] + list(shown.items())
        for query, truth in truths:
            for at in (one for one in chosen if truth[one] is not None):
                measures = collection.clip_measures(timelines[at], query, encoder)
                if truth[at] or measures["evidence"] > LEAST_EVIDENCE:
                    rows.append([*map(measures.get, constants.CLIP_WEIGHTS), truth[at]])
    fitted = fit_logistic(np.array(rows)[:, :-1], np.array(rows)[:, -1])
    return dict(zip(constants.CLIP_WEIGHTS, fitted.round(3).tolist(), strict=True))


def short_queries(folder: Path, library: Library, encoder: Encoder) -> np.ndarray:
    """For each short query and each clip of each reel: its brevity, the best score there, and whether it is shown."""
    clips, grounder, rows = clips_of(folder, library), SimilarityGrounder(encoder), []
    for reel in sorted({clip.reel for clip in clips}):
        answers = grounder.ground(library.video(folder / reel), Request(tuple(SHORT_QUERIES)))
        for query, answer in zip(SHORT_QUERIES, answers, strict=True):
            for clip in (one for one in clips if one.reel == reel and one.shows(query) is not None):
                inside = (
                    one
                    for one in answer.moments
                    if one.span.overlap(clip.span) >= min(one.span.length, clip.span.length) / 2
                )
                rows.append((brevity(query), max((one.score for one in inside), default=0), clip.shows(query)))
    return np.array(rows)


def main(sets: Path) -> None:
    encoder = load_encoder()
    library = Library(Store(), encoder)
    print("CLIP_WEIGHTS =", clip_weights(clips_of(sets / "reels-train", library), encoder))
    with patch.object(constants, "PER_BREVITY", 0):
        rows = short_queries(sets / "reels-train", library, encoder)
    brevities, scores, right = rows[rows[:, 1] > 0].T
    (weight,) = fit_logistic(brevities[:, None], right, offset=np.array(list(map(log_odds, scores))))
    print(f"PER_BREVITY = {weight / constants.PER_LOGIT:.2f}")

    with table("short-queries", "Short queries on `reels`", "Clips that show it, found", "Other clips, found") as row:
        for name, value in (("Read as captions", 0), ("Whenabouts", constants.PER_BREVITY)):
            with patch.object(constants, "PER_BREVITY", value):
                _, scores, right = short_queries(sets / "reels", library, encoder).T
            row(name, *(100 * np.mean(scores[right == one] >= DEFAULT_MIN_SCORE) for one in (1, 0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
