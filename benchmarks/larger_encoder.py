"""SigLIP 2 Large beside the default encoder: as the encoder, and as a second look at the best clips.

python benchmarks/larger_encoder.py SETS
"""

import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from cameras import found, scores
from clip_library import rows_of
from PIL import Image
from results import table
from scipy.special import logsumexp

import whenabouts
from whenabouts.core.times import even_times
from whenabouts.core.types import Box, Span
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.foreground.crops import cut_out
from whenabouts.loading import load_encoder
from whenabouts.media.stills import read_duration, read_stills
from whenabouts.sources.shots.confidence import log_odds
from whenabouts.sources.shots.constants import CLIP_SOFTNESS, CLIP_WEIGHTS

LARGE = "google/siglip2-large-patch16-256"
STILLS, CANDIDATES = 3, 5


def from_stills(encoder: Encoder, clips: list[Path], queries: list[str]) -> tuple[np.ndarray, float]:
    """(queries, clips) logits from a few stills of each clip, and the stills encoded in a second."""
    stills = (one for clip in clips for one in read_stills(clip, even_times(Span(0, read_duration(clip)), STILLS)))
    pictures = [cut_out(Image.fromarray(one), Box(0, 0, 1, 1), encoder.frame_format.side) for one in stills]
    list(encoder.encode_frames(pictures[:2]))  # loads it
    started = time.perf_counter()
    vectors = np.stack(list(encoder.encode_frames(pictures)))
    rate = len(pictures) / (time.perf_counter() - started)
    logits = encoder.logit_scale * (encoder.encode_text(queries) @ vectors.T).reshape(len(queries), len(clips), STILLS)
    return CLIP_SOFTNESS * logsumexp(logits / CLIP_SOFTNESS, axis=2), rate


def main(sets: Path) -> None:
    clips, rows = sorted((sets / "library").glob("*.mp4")), [one for one in rows_of(sets / "library") if one["video"]]
    places, queries = {clip.name: at for at, clip in enumerate(clips)}, [row["query"] for row in rows]
    truth = np.array([places[row["video"]] for row in rows])
    odds = np.full((len(rows), len(clips)), -np.inf)
    for own, query in zip(odds, queries, strict=True):
        best = whenabouts.find(query, sets / "library", top=3 * CANDIDATES, min_score=0)
        for name in list(dict.fromkeys(one.video.name for one in best))[:CANDIDATES]:
            own[places[name]] = max(log_odds(one.score) for one in best if one.video.name == name)

    columns = "Frames a second", "`library`: right clip first, from three stills", "As a second look", "`cameras`: F1"
    with table("larger-encoder", "Encoder", *columns, "Absent rejected") as row:
        for name in (DEFAULT_ENCODER, LARGE):
            logits, rate = from_stills(load_encoder(name), clips, queries)
            firsts = (
                100 * np.mean(one.argmax(axis=1) == truth) for one in (logits, odds + CLIP_WEIGHTS["evidence"] * logits)
            )
            present, *_, absent = scores(sets / "cameras/labels.jsonl", partial(found, encoder=name))
            row(f"`{name}`", rate, *firsts, present, absent)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
