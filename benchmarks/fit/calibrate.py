"""Fits the score's weights in sources/shots/constants.py on `reels-train`.

python benchmarks/run.py calibrate SETS
"""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from support.common import fit_logistic

from whenabouts.core.types import Sample, Track
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.datasets.features import FeatureVideo
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.models.edvtg.caption_grounder import CaptionGrounder
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.confidence import measure, probabilities
from whenabouts.sources.shots.spans import propose
from whenabouts.store.store import Store


def excerpts(track: Track, samples: list[Sample], clips: int) -> Iterator[tuple[Track, list[Sample]]]:
    """A reel cut into runs of so many clips, each with its own captions and half as many absent ones."""
    present = [sample for sample in samples if sample.targets[0].spans]
    absent = [sample for sample in samples if not sample.targets[0].spans]
    for at in range(0, len(present), clips):
        inside = present[at : at + clips]
        ends = inside[0].targets[0].spans[0].start, inside[-1].targets[0].spans[0].end
        first, stop = (np.abs(track.edges - end).argmin() for end in ends)
        excerpt = Track(track.times[first:stop], track.vectors[first:stop], track.edges[stop], track.encoder)
        yield excerpt, inside + absent[at // 2 : (at + clips) // 2]


def proposals_of(folder: Path, clips: int) -> np.ndarray:
    """A row for each proposal: its measures, its score, whether it is first, whether it is right."""
    encoder = load_encoder()
    library, grounder = Library(Store(), encoder), CaptionGrounder(encoder)
    rows = []
    for video, samples in groupby(read_dataset(folder / "labels.jsonl").samples, lambda sample: sample.video_id):
        for track, asked in excerpts(library.video(folder / video).track(), list(samples), clips):
            timeline = grounder.timeline(video_part := FeatureVideo(video, track))
            for sample in asked:
                curves = grounder.finder(video_part).curves(sample.request.queries[0])
                proposals = propose(timeline, curves.location, constants.PROPOSAL_FLOOR)
                scores, measures = probabilities(proposals, timeline, curves), measure(proposals, timeline, curves)
                for proposal, measured, score in zip(proposals, measures, scores, strict=True):
                    span, truth = timeline.span(proposal.first, proposal.stop), sample.targets[0].spans
                    right = any(span.overlap(true) >= min(span.length, true.length) / 2 for true in truth)
                    rows.append((*measured, score, proposal.parent is None, right))
    return np.array(rows)


def main(sets: Path) -> None:
    rows = np.concatenate([proposals_of(sets / "reels-train", clips) for clips in (4, 10, 20)])
    features, (shortfall, _, first, right) = rows[:, :-4], rows[:, -4:].T
    top = first == 1
    # The main terms come from first proposals alone. A reel shows each event once, and a fit to all
    # proposals would learn that a second occurrence is unlikely.
    weights = fit_logistic(features[top], right[top])
    (per_shortfall,) = fit_logistic(shortfall[~top, None], right[~top], offset=features[~top] @ weights)
    names = "SCORE_BIAS", "PER_LOGIT", "PER_SPECIFICITY", "PER_LOG_SCENE", "PER_SHORTFALL"
    for name, weight in zip(names, [*weights, per_shortfall], strict=True):
        print(f"{name} = {weight:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
