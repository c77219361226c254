"""HiREST (Zala et al. 2023): a query's moment in a video, and the steps inside that moment."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Ends, Number, read_json

_TEST_PLACEHOLDER = (0, 1)


@dataclass
class _Step:
    heading: str
    absolute_bounds: Ends


@dataclass
class _Pair:
    clip: bool
    v_duration: Number
    bounds: Ends
    steps: list[_Step] = field(default_factory=list)


def read_moments(path: Path) -> Iterator[Row]:
    pairs = _pairs(path)
    is_hidden = all(pair.bounds == _TEST_PLACEHOLDER for *_, pair in pairs if pair.clip)
    for query, video, pair in pairs:
        if pair.clip and not is_hidden:
            yield Row(video, query, Target((Span(*pair.bounds),)), pair.v_duration or None)
        else:
            quirk = "queries with placeholder test labels" if pair.clip else "queries with no labelled moment"
            yield Row(video, query, Target((), withheld=True), pair.v_duration or None, quirks=(quirk,))


def read_steps(path: Path) -> Iterator[Row]:
    for query, video, pair in _pairs(path):
        for step in pair.steps:
            yield Row(video, step.heading, Target((Span(*step.absolute_bounds),)), pair.v_duration or None, group=query)


def _pairs(path: Path) -> list[tuple[str, str, _Pair]]:
    queries = read_json(path, dict[str, dict[str, _Pair]])
    return [(query, video, pair) for query, videos in queries.items() for video, pair in videos.items()]
