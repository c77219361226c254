"""What the pipeline needs from a source of evidence, such as the picture or what is said."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Floats
from whenabouts.language.query import Query
from whenabouts.library.library import IndexedVideo

LARGE_HOURS = 8.0
_FEWEST_VIDEOS = 8


class Bounds(NamedTuple):
    """Two ways to know that a video has no better moment, both quicker than grounding it."""

    estimates: Floats  # a score for each video, which its moments seldom pass; 1 where nothing is known
    upper_bound: Callable[[int], float]  # for the video at this place; no moment passes it


class EvidenceSource(Grounder, Protocol):
    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        """Put in the catalog what `bounds` needs of these videos, so that no search waits for that."""
        ...

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        """An estimate may be too low, so a source should make some only if the library `is_large`."""
        ...


class WordSource(EvidenceSource, Protocol):
    """Words, which only the videos have that were indexed with `option`."""

    name: str  # one of `SOURCES`
    product: str  # what the option makes, for messages
    option: str

    def has_words(self, video: Video) -> bool:
        """Whether they were looked for, though none may have been found."""
        ...

    def count_with_words(self, videos: Sequence[IndexedVideo]) -> int: ...


def is_large(videos: Sequence[IndexedVideo]) -> bool:
    return len(videos) > _FEWEST_VIDEOS and sum(video.duration for video in videos) > LARGE_HOURS * 3600
