"""NExT-GQA (Xiao et al. 2024): questions in `<split>.csv`, and their times in `gsub_<split>.json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import Target
from whenabouts.research.datasets.dataset import Row, spans_of
from whenabouts.research.datasets.reading import Ends, Positive, need_companion, plain_name, read_json, read_table


@dataclass
class _Question:
    video_id: str
    qid: str
    question: str
    answer: str
    a0: str
    a1: str
    a2: str
    a3: str
    a4: str


@dataclass
class _Video:
    duration: Positive
    location: dict[str, list[Ends]]


def read(path: Path) -> Iterator[Row]:
    """`path` is either of the two files."""
    split = Path(plain_name(path)).stem.removeprefix("gsub_")
    is_times = plain_name(path).endswith(".json")
    questions = list(read_table(need_companion(path, f"{split}.csv") if is_times else path, _Question))
    videos = read_json(path if is_times else need_companion(path, f"gsub_{split}.json"), dict[str, _Video])
    for one in questions:
        video = videos.get(one.video_id)
        spans = spans_of(video.location.get(one.qid, ())) if video else ()
        target = Target(spans, f"{one.video_id}_{one.qid}", choice=one.answer, withheld=not spans)
        options = one.a0, one.a1, one.a2, one.a3, one.a4
        quirks = [] if spans else ["questions with no labelled moment"]
        quirks += ["questions that list their answer twice"] * (options.count(one.answer) > 1)
        duration = video.duration if video else None
        yield Row(one.video_id, one.question, target, duration, options=options, quirks=tuple(quirks))
