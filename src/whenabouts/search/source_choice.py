"""Chooses which sources a search asks, and tells the user where one that it needs is not indexed."""

from collections.abc import Sequence
from typing import NamedTuple

from whenabouts.core.errors import InputError
from whenabouts.core.types import SEEN
from whenabouts.core.wording import count
from whenabouts.query.parsing import Query
from whenabouts.sources.source import Source
from whenabouts.store.indexed_video import IndexedVideo


class Chosen(NamedTuple):
    sees: bool  # whether the picture is asked
    others: Sequence[Source]
    is_literal: bool  # whether what is quoted is looked for in words alone
    notes: list[str]
    hints: list[str]  # notes that matter only if nothing is found
    obstacles: list[str]  # a source that the query needs, and that some videos lack


def choose_sources(
    query: Query, videos: Sequence[IndexedVideo], sources: Sequence[Source], asked: Sequence[str]
) -> Chosen:
    """Quoted words are looked for only where there are words. If there are none, the picture has to do."""
    sees, others = asked_sources(sources, asked)
    notes, hints = [note for one in others for note in one.blind_spots(query, videos)], list[str]()
    wordy = [one for one in others if one.has_words and query.quoted]
    meant = [one for one in others if asked or any(map(one.is_meant, query.leaves))]
    counts = {one: sum(one.having(videos)) for one in others if one in wordy or one in meant}
    is_literal = any(counts[one] for one in wordy)
    if wordy and sees and not is_literal:
        options = " or ".join(f"--{one.option}" for one in wordy)
        notes = [f"The quoted words were only guessed from the picture. To find them, add {options}."]
        counts = {one: having for one, having in counts.items() if one not in wordy}
    for source, having in counts.items():
        (notes if source in meant or having else hints).extend(not_indexed(source, videos, having))
    lacking = (one for one in meant if one in counts and counts[one] < len(videos))
    obstacles = [f"{_some(videos, len(videos) - counts[one])} no {one.product}" for one in lacking]
    obstacles += ["no video has a transcript, or its text read"] * bool(wordy and not is_literal)
    is_all_quoted = is_literal and all(event.quoted for event in query.leaves)
    return Chosen(sees and not is_all_quoted, others, is_literal, notes, hints, obstacles)


def asked_sources(sources: Sequence[Source], asked: Sequence[str]) -> tuple[bool, list[Source]]:
    """Whether the picture is asked, and which others are. With no names, all are."""
    sees, others = not asked or SEEN in asked, [source for source in sources if not asked or source.name in asked]
    if not (sees or others):
        raise InputError(f"what is {' or '.join(asked)} is not searched here, since that was turned off")
    return sees, others


def not_indexed(source: Source, videos: Sequence[IndexedVideo], having: int) -> list[str]:
    """A note, unless all the videos have it."""
    if having == len(videos):
        return []
    return [f"{_some(videos, len(videos) - having)} no {source.product}; --{source.option} adds that."]


def _some(videos: Sequence[IndexedVideo], number: int) -> str:
    if len(videos) == 1:
        return f"{videos[0].path.name} has"
    return f"{number:,} of {count(len(videos), 'video')} {'has' if number == 1 else 'have'}"
