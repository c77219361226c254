"""False moments against events found, with each of `reels` searched alone. The `order` clips are in none of them.

python benchmarks/run.py false-moments SETS
"""

import sys
from pathlib import Path

import numpy as np
from support.results import table

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.types import Request
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.store.store import Store


def absent_captions(sets: Path) -> tuple[str, ...]:
    """Each `order` video's queries begin "A before B", "Before B, A", "A after C"."""
    queries = [one.query for one in read_dataset(sets / "order/labels.jsonl").rows]
    pairs = [one.split(" before ") for one in queries[0::6]] + [one.split(" after ") for one in queries[2::6]]
    return tuple(sorted({caption for pair in pairs for caption in pair}))


def main(sets: Path) -> None:
    encoder, absent = load_encoder(), absent_captions(sets)
    library, grounder = Library(Store(), encoder), SimilarityGrounder(encoder)
    seconds, false, found = 0.0, [], []
    rows = [one for one in read_dataset(sets / "reels/labels.jsonl").rows if one.target.spans]
    for name in sorted({one.video for one in rows}):
        video, own = library.video(sets / "reels" / name), [one for one in rows if one.video == name]
        seconds += video.duration
        false += [one.score for answer in grounder.ground(video, Request(absent)) for one in answer.moments]
        for label, answer in zip(own, grounder.ground(video, Request(tuple(one.query for one in own))), strict=True):
            (truth,) = label.target.spans
            inside = [
                one for one in answer.moments if one.span.overlap(truth) >= min(one.span.length, truth.length) / 2
            ]
            found.append(max((one.score for one in inside), default=0))

    print(f"{seconds / 3600:.1f} hours, {len(found)} present, {len(absent)} absent")
    with table("false-moments", "Least score", "Present events found", "False moments an hour, for each query") as row:
        for least in sorted({0.1, DEFAULT_MIN_SCORE, 0.3, 0.5, 0.7, 0.9}):
            rate = np.sum(np.array(false) >= least) / len(absent) / (seconds / 3600)
            row(
                f"{least}, the default" if least == DEFAULT_MIN_SCORE else str(least),
                100 * np.mean(np.array(found) >= least),
                f"{rate:.2f}",
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
