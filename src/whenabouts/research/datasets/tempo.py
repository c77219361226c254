"""TEMPO-TL's templates, which join two adjacent moments in a sentence; and the counts of the paper's table 2."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from whenabouts.core.types import Span, Target, Task
from whenabouts.research.datasets.dataset import Row

DEFAULT_GAP = 2.0
TEMPORAL_WORDS = ("before", "after", "then", "while", "yet", "during", "until")


@dataclass(frozen=True)
class _Event:
    row: Row
    span: Span

    @property
    def text(self) -> str:
        return self.row.query.strip().rstrip(". ")


def template_rows(rows: Iterable[Row], gap: float = DEFAULT_GAP) -> Iterator[Row]:
    """Five sentences for each pair. Rows that already have a context are not joined again."""
    by_video: dict[str, list[_Event]] = {}
    for row in rows:
        if not row.target.context and row.query.strip(". ") and row.task is not Task.QUESTION:
            by_video.setdefault(row.video, []).extend(_Event(row, span) for span in row.target.spans if span.length > 0)
    for video, events in by_video.items():
        pairs = (pair for pair in permutations(events, 2) if _are_adjacent(*pair, gap))
        for number, pair in enumerate(pairs):
            yield from _sentences(*pair, f"{video}#pair-{number}")


def count_temporal_words(sentences: Sequence[str]) -> dict[str, int]:
    counts = Counter(word for sentence in sentences for word in re.findall(r"\w+", sentence.lower()))
    return {word: counts[word] for word in TEMPORAL_WORDS}


def _are_adjacent(first: _Event, second: _Event, gap: float) -> bool:
    x, y = first.span, second.span
    is_apart = x.start < y.start and 2 * x.overlap(y) < min(x.length, y.length)
    return first.row is not second.row and is_apart and abs(y.start - x.end) <= gap


def _sentences(x: _Event, y: _Event, name: str) -> Iterator[Row]:
    either = (x, y)[zlib.crc32(name.encode()) % 2]
    makers = "; ".join(dict.fromkeys(filter(None, (one.row.target.labelled_by for one in (x, y)))))
    for number, (relation, sentence, base, context) in enumerate(
        [
            ("before", f"{x.text} before {y.text}", x.span, y),
            ("before", f"Before {y.text}, {x.text}", x.span, y),
            ("after", f"{y.text} after {x.text}", y.span, x),
            ("after", f"After {x.text}, {y.text}", y.span, x),
            ("then", f"{x.text} then {y.text}", x.span.hull(y.span), either),
        ]
    ):
        target = Target(
            (base,),
            f"{name}-{number}",
            votes=(base,) if x.row.candidates else (),
            context=context.span,
            context_query=context.text,
            labelled_by="a template, from labels" + (f" by {makers}" if makers else ""),
            category=relation,
        )
        yield replace(x.row, query=sentence, target=target, task=Task.QUERY, group="", quirks=())
