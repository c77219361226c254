"""Chooses which of the sources (seen, said and written) a search asks."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from whenabouts.core.types import SOURCES
from whenabouts.core.wording import count
from whenabouts.language.query import Query
from whenabouts.library.library import IndexedVideo
from whenabouts.search.evidence import WordSource


@runtime_checkable
class HasBlindSpots(Protocol):
    def blind_spots(self, query: Query, videos: Sequence[IndexedVideo]) -> list[str]:
        """Notes on where this source could not have found the query."""
        ...


class Chosen(NamedTuple):
    sees: bool  # whether the picture is asked
    words: Sequence[WordSource]
    notes: list[str]
    hints: list[str]  # notes that matter only if nothing is found


def choose_sources(
    query: Query, videos: Sequence[IndexedVideo], sources: Sequence[WordSource], asked: Sequence[str]
) -> Chosen:
    """Quoted words are looked for only where there are words. If there are none, the picture has to do."""
    sees = "seen" in (asked or SOURCES)
    words = [source for source in sources if not asked or source.name in asked]
    notes = [note for one in words if isinstance(one, HasBlindSpots) for note in one.blind_spots(query, videos)]
    if not (query.quoted or asked):
        return Chosen(True, words, notes, [])
    counts = [source.count_with_words(videos) for source in words]
    if query.quoted and sees and words and not any(counts):
        options = " or ".join(f"{source.option} for {source.product}" for source in words)
        note = f"The quoted words were only guessed from the picture. To find them, add {options}."
        return Chosen(True, words, [note], [])
    hints = list[str]()
    for source, having in zip(words, counts, strict=True):
        if having < len(videos):
            lack = f"{_some(videos, len(videos) - having)} no {source.product.removeprefix('a ')}"
            (notes if asked or having else hints).append(f"{lack}; {source.option} adds that.")
    return Chosen(sees and not (query.quoted and any(counts)), words, notes, hints)


def _some(videos: Sequence[IndexedVideo], number: int) -> str:
    if len(videos) == 1:
        return f"{videos[0].path.name} has"
    return f"{number:,} of {count(len(videos), 'video')} {'has' if number == 1 else 'have'}"
