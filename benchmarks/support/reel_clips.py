"""The clips of a set of reels, with their captions and with short queries that several of them answer."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whenabouts.core.types import Span, Track
from whenabouts.indexing.library import Library
from whenabouts.query.words import content_stems

SHORT_QUERIES = """a dog, a cat, a car, a woman, a man, a child, a baby, a horse, food, a kitchen, a cartoon, a stage,
a video game, a phone, a guitar, a ball, a crowd, a beach, a bird, a computer, a road, a dance, a football match,
a girl, a bowl, a toy, a fish""".replace("\n", " ").split(", ")
NAMED_SHARE = 0.3  # of a clip's captions


@dataclass(frozen=True)
class Clip:
    reel: str
    span: Span
    track: Track
    captions: list[str]

    def shows(self, query: str) -> bool | None:
        """None if only a few of its captions name it."""
        share = np.mean([content_stems(query) <= content_stems(one) for one in self.captions])
        return True if share >= NAMED_SHARE else None if share else False


def clips_of(folder: Path, library: Library) -> list[Clip]:
    captions = defaultdict(list)
    for row in map(json.loads, (folder / "captions.jsonl").read_text().splitlines()):
        captions[row["video"], Span(*row["spans"][0])].append(row["query"])
    clips = []
    for (reel, span), own in captions.items():
        whole = library.video(folder / reel).track()
        first, stop = (np.abs(whole.edges - end).argmin() for end in (span.start, span.end))
        edges = whole.edges[first : stop + 1] - whole.edges[first]
        clips.append(Clip(reel, span, Track(edges[:-1], whole.vectors[first:stop], edges[-1], whole.encoder), own))
    return clips
