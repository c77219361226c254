"""Charades-STA's test videos, split again, with the longer sentences that Charades' annotators wrote as enrichments."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import snowballstemmer

from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.datasets.reading import need_companion, read_table

DESCRIPTIONS = "Charades_v1_test.csv"

_HELD_OUT_ONE_IN = 4
_LEAST_SHARED = 2 / 3  # of a query's words
_ADDED_WORDS = range(3, 15)
_EMPTY = {"a", "an", "the", "their", "his", "her", "some", "is", "are", "person", "they", "of", "to"}
_STEMMER = snowballstemmer.stemmer("english")


@dataclass
class _Described:
    id: str
    script: str
    descriptions: str


def feature_split(dataset: Dataset, is_test: bool) -> Dataset:
    described = read_table(need_companion(dataset.path, DESCRIPTIONS), _Described)
    sentences = {one.id: re.split(r"[.;]", f"{one.descriptions};{one.script}") for one in described}
    rows = (
        replace(row, target=replace(row.target, enriched=longer_sentence(row.query, sentences.get(row.video, ()))))
        for row in dataset.rows
        if (zlib.crc32(row.video.encode()) % _HELD_OUT_ONE_IN == 0) == is_test
    )
    return replace(dataset, rows=tuple(rows))


def longer_sentence(query: str, sentences: Sequence[str]) -> str | None:
    """The one with most of the query's words, and of those the shortest."""
    words = _stems(query)
    if not (meant := set(words) - _EMPTY):
        return None
    longer = [(one.strip(), own) for one in sentences if len(own := _stems(one)) - len(words) in _ADDED_WORDS]
    share, _, best = max(
        ((len(meant & set(own)) / len(meant), -len(own), one) for one, own in longer), default=(0, 0, "")
    )
    return best[0].lower() + best[1:] if share >= _LEAST_SHARED else None


def _stems(text: str) -> list[str]:
    return [one if one in _EMPTY else _STEMMER.stemWord(one) for one in re.findall(r"[a-z']+", text.lower())]
