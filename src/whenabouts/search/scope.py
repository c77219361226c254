"""What a search looks at: the videos that pass its filters, with one of each set of copies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.types import Match
from whenabouts.search.filters import Filters, conflicting_times
from whenabouts.store.copies import copies_among
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.recordings import Recording, recordings_of


@dataclass(frozen=True)
class Scope:
    recordings: Sequence[Recording]  # of all the videos, since any may give context
    videos: Sequence[IndexedVideo]
    copies: dict[Path, tuple[Path, ...]]  # by the one of them that is searched
    notes: Sequence[str]

    def with_copies(self, matches: Iterable[Match]) -> list[Match]:
        return [replace(one, copies=self.copies[one.address]) if one.address in self.copies else one for one in matches]

    def notes_on(self, matches: Iterable[Match]) -> list[str]:
        disputed = {match.address for match in matches if match.time_conflict}
        return conflicting_times(video for video in self.videos if video.path in disputed) if disputed else []


def scope_of(
    videos: Sequence[IndexedVideo], filters: Filters, count_words: Callable[[IndexedVideo], int] = lambda video: 0
) -> Scope:
    """`count_words` gives how many sources have a video's words, which its copies may lack."""
    recordings = recordings_of(videos)
    files = [file for recording in recordings for file in recording.files]
    groups = copies_among(files)
    misdated = {id(video) for group in groups for video in _misdated(group)} if filters.only is None else set()
    chosen, notes = filters.choose([file for file in files if id(file) not in misdated] if filters.period else files)
    wanted, copies = set(map(id, chosen)), {}
    lengths = {id(file): len(recording.files) for recording in recordings for file in recording.files} if groups else {}

    def rank(video: IndexedVideo) -> tuple[object, ...]:
        """The least is searched. A copy's name is longer than the original's."""
        return video.offline, -count_words(video), id(video) in misdated, -lengths[id(video)], len(video.path.name)

    for group in groups:
        if own := [video for video in group if id(video) in wanted]:
            best = min(own, key=rank)
            copies[best.path] = tuple(file_of(video.path) for video in group if video is not best)
            wanted -= {id(video) for video in own if video is not best}
    return Scope(recordings, [video for video in chosen if id(video) in wanted], copies, notes)


def _misdated(copies: Sequence[IndexedVideo]) -> list[IndexedVideo]:
    """Those that have lost the recording's time, or have the later one of their conversion."""

    def doubt(video: IndexedVideo) -> tuple[bool, bool, float]:
        start = video.capture.start
        return not start, not video.capture.has_time_of_day, start.timestamp() if start else 0

    least = min(map(doubt, copies))
    return [video for video in copies if doubt(video) != least]
