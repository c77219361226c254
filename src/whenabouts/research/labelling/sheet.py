"""A page for spot checks: stills of a sample of the labels, with every try and what the verifier said."""

import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.core.jpeg import stills_for_page
from whenabouts.core.pages import is_page, write_page
from whenabouts.core.protocols import Video
from whenabouts.core.types import Span
from whenabouts.outputs import Output
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.labelling import Kind
from whenabouts.research.labelling.attempts import Outcome
from whenabouts.research.labelling.results import tally
from whenabouts.research.labelling.rewriting import labelled_span
from whenabouts.research.labelling.running import jobs

_SHOWN = 60


def sheet_output(path: Path) -> Output:
    return Output(path, lambda file: is_page(file, "<p>Kept "))


def write_sheet(
    path: Path,
    dataset: Dataset,
    outcomes: Mapping[str, Outcome],
    kind: Kind,
    made_by: str,
    open_video: Callable[[str], Video],
) -> None:
    tried = [(rows[0], outcomes[key]) for key, rows in jobs(dataset, kind).items() if outcomes[key].attempts]
    chosen = sorted(random.Random(0).sample(range(len(tried)), min(_SHOWN, len(tried))))
    cards = [
        {"row": row, "outcome": outcome, "stills": _stills(row, kind, open_video)}
        for row, outcome in (tried[at] for at in chosen)
    ]
    title, counts = dataset.path.name, tally(outcomes, kind)
    write_page(path, "sheet.html", title=title, kind=kind, made_by=made_by, tally=counts, cards=cards, of=len(tried))


def _stills(row: Row, kind: Kind, open_video: Callable[[str], Video]) -> list[str]:
    with suppress(VideoError):  # paraphrases need no videos
        video = open_video(row.video)
        if span := Span(0, video.duration) if kind is Kind.NEGATIVES else labelled_span(row, video.duration):
            return stills_for_page(video, span)
    return []
