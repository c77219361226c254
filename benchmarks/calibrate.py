"""Fits the constants in grounding/confidence.py on `reels-train`, and checks the present ones on `reels`.

python benchmarks/calibrate.py SETS
"""

import itertools
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from whenabouts.datasets.labels import read_labels
from whenabouts.grounding.confidence import FLOOR, measure, probabilities
from whenabouts.grounding.similarity import SimilarityGrounder
from whenabouts.grounding.spans import propose
from whenabouts.library.library import Library
from whenabouts.library.store import Store
from whenabouts.loading import load_encoder

BINS = (0, 0.2, 0.4, 0.6, 0.8, 1.0)


def proposals_of(folder: Path) -> np.ndarray:
    """A row for each proposal: peak, shortfall, score, whether it is the first, and whether it is right."""
    encoder = load_encoder()
    library, grounder = Library(Store(), encoder), SimilarityGrounder(encoder)
    rows = []
    for sample in read_labels(folder / "labels.jsonl"):
        timeline = grounder.timeline(library.video(folder / sample.video_id))
        where, whether = grounder.curves(timeline, sample.request.queries[0])
        proposals = propose(timeline, where, FLOOR)
        spans = [timeline.span(proposal.first, proposal.stop) for proposal in proposals]
        truth = sample.targets[0].spans
        right = [any(span.overlap(true) >= min(span.length, true.length) / 2 for true in truth) for span in spans]
        first = [proposal.parent is None for proposal in proposals]
        rows += zip(*measure(proposals, whether), probabilities(proposals, whether), first, right, strict=True)
    return np.array(rows)


def fit(log_odds, right: np.ndarray, start: list[float]) -> np.ndarray:
    signs = 2 * right - 1
    return minimize(lambda values: np.logaddexp(0, -signs * log_odds(*values)).sum(), start).x


def main(sets: Path) -> None:
    peak, shortfall, _, first, right = proposals_of(sets / "reels-train").T
    # The curve comes from the first proposals alone. A reel shows each event once, and a fit to all
    # proposals would learn that a second occurrence is unlikely.
    top = first == 1
    slope, midpoint = fit(lambda a, b: a * (peak[top] - b), right[top], [0.5, 10])
    (penalty,) = fit(lambda c: slope * (peak[~top] - midpoint) - c * shortfall[~top], right[~top], [0.5])
    print(f"slope {slope:.2f}, midpoint {midpoint:.1f}, shortfall slope {penalty:.2f}\n")

    _, _, score, first, right = proposals_of(sets / "reels").T
    for title, chosen in (("first moments", first == 1), ("all moments", first >= 0)):
        print(f"reels, {title}:\n  score     moments  mean score  right")
        for low, high in itertools.pairwise(BINS):
            inside = chosen & (score >= low) & (score < high)
            print(f"  {low:.1f}-{high:.1f} {inside.sum():9} {score[inside].mean():11.2f} {right[inside].mean():6.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
