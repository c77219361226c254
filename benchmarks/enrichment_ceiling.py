"""What the best possible enrichment gains: a person's own long caption, added to a vague query.

python benchmarks/enrichment_ceiling.py SETS

A model can only describe the clip that it has found, so that caption is tried beside the right clip's.
"""

import sys
from pathlib import Path
from statistics import fmean

from results import table

import whenabouts
from whenabouts import Span
from whenabouts.research.datasets.formats import read_dataset


def main(sets: Path) -> None:
    captions = {(one.video, one.target.spans[0]): one.query for one in read_dataset(sets / "reels/detailed.jsonl").rows}
    vague = {(one.video, one.target.spans[0]): one.query for one in read_dataset(sets / "reels/vague.jsonl").rows[::-1]}

    def best(query: str, video: str) -> Span:
        return whenabouts.find(query, sets / "reels" / video, top=1, min_score=0)[0].span

    def clip_at(span: Span, video: str) -> Span:
        return max((clip for own, clip in captions if own == video), key=span.overlap)

    found = {key: clip_at(best(query, key[0]), key[0]) for key, query in vague.items()}
    asked = {
        "The vague query": vague,
        "With a caption of the clip that it finds": {
            key: f"{query}, {captions[key[0], found[key]]}" for key, query in vague.items()
        },
        "With a caption of the right clip": {key: f"{query}, {captions[key]}" for key, query in vague.items()},
    }
    with table("enrichment-ceiling", "The default grounder is asked", "mIoU", "Right clip, %", "mIoU in those") as row:
        for title, queries in asked.items():
            spans = {key: best(query, key[0]) for key, query in queries.items()}
            right = [span.iou(clip) for (video, clip), span in spans.items() if clip_at(span, video) == clip]
            overlap = fmean(span.iou(clip) for (_, clip), span in spans.items())
            row(title, 100 * overlap, 100 * len(right) / len(spans), 100 * fmean(right))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
