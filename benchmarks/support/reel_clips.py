"""The clips of a set of reels, with their captions."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whenabouts.core.types import Span, Track
from whenabouts.indexing.library import Library


@dataclass(frozen=True)
class Clip:
    reel: str
    span: Span
    track: Track
    captions: list[str]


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
