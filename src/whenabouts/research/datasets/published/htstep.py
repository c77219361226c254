"""HT-Step (Afouras et al. 2023). A video is asked every step of its article, shown or not."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.types import Target
from whenabouts.research.datasets.dataset import Row, spans_of
from whenabouts.research.datasets.reading import Ends, Positive, need_companion, read_json, read_table


@dataclass
class _Segment:
    segment: Ends
    id: int


@dataclass
class _Video:
    subset: str
    duration: Positive
    activity: str
    variation: str
    annotations: list[_Segment]


@dataclass
class _Step:
    global_step_index: int
    activity: str
    variation: str
    headline: str


def read(path: Path) -> Iterator[Row]:
    videos = read_json(path, dict[str, _Video])
    taxonomy = need_companion(path, "taxonomy.csv", "taxonomy*.csv")
    headlines, articles = {}, defaultdict(set)
    for step in read_table(taxonomy, _Step):
        headlines[step.global_step_index] = step.headline
        articles[step.activity, step.variation].add(step.global_step_index)

    for name, video in videos.items():
        article = articles[video.activity, video.variation]
        labelled = {one.id for one in video.annotations}
        if not article or not labelled <= headlines.keys():
            raise InputError(f"{taxonomy} lacks steps of {name}, which shows {video.activity!r}")
        for index in sorted(article | labelled):
            spans = spans_of(one.segment for one in video.annotations if one.id == index)
            target = Target(spans, f"{name}_{index}", category=video.activity)
            quirks = () if index in article else ("steps outside their video's article",)
            yield Row(name, headlines[index], target, video.duration, split=video.subset, quirks=quirks)
