"""Reads from a file of labels what is right and wrong for one query."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from whenabouts.core.examples import WHOLE_VIDEO, Spot, Verdict
from whenabouts.core.types import Box, Span
from whenabouts.labels.whereabouts import Whereabouts
from whenabouts.research.datasets import spreadsheet
from whenabouts.research.datasets.dataset import spans_of
from whenabouts.research.datasets.formats import own_format
from whenabouts.research.datasets.labels import Label
from whenabouts.research.datasets.reading import read_own_json_lines


def labels_for(query: str, path: Path) -> list[Label]:
    labels = spreadsheet.read_labels(path) if own_format(path) == "csv" else read_own_json_lines(path, Label)
    return [label for _, label in labels if same_words(label.query) == same_words(query) and not is_step(label)]


def verdicts_in(labels: Sequence[Label], folder: Path, whereabouts: Whereabouts) -> Iterator[Verdict]:
    """Their videos are named from `folder`."""
    for label in labels:
        video = whereabouts.moved_to((folder / label.video.replace("\0", "")).resolve(), label.video_fingerprint)
        yield from [wrong] if (wrong := wrong_verdict(video, label)) else verdicts_of(video, spans_of(label.spans))


def verdicts_of(video: Path, spans: Sequence[Span]) -> list[Verdict]:
    """With no spans, the event is absent."""
    return [Verdict(Spot(video, span), True) for span in spans] or [Verdict(Spot(video, WHOLE_VIDEO), False)]


def wrong_verdict(video: Path, label: Label) -> Verdict | None:
    return label.wrong and Verdict(Spot(video, Span(*label.wrong), label.box and Box(*label.box)), False)


def is_step(label: Label) -> bool:
    return bool(label.group) or label.task in ("paragraph", "article")


def same_words(query: str) -> str:
    """Whatever its letter case, its spaces and its closing stop."""
    return " ".join(query.casefold().split()).rstrip(".?! ")
