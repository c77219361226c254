"""Opens the videos that a call names, and reports on them."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError, LeftOutError, VideoError
from whenabouts.core.progress import Progress
from whenabouts.core.replies import Reply
from whenabouts.core.wording import count
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.job import Pass
from whenabouts.indexing.library import Library
from whenabouts.loading import StrPath
from whenabouts.search.filters import Filters
from whenabouts.search.ranking import Results
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.named_videos import PathOrRecord, select
from whenabouts.store.store import Record, Store

log = logging.getLogger(__name__)

_WORTH_A_LOOK = 0.05


def log_notes(results: Results, reply: Reply | None = None) -> None:
    for note in results.notes:
        log.warning("%s", note)
    if not reply or reply.matches:
        return
    nothing, guess = "" if reply.text else "Nothing found. ", results.best_guess
    if guess and (not reply.text or guess.score >= _WORTH_A_LOOK):
        advice = "--min-score 0 shows it"
        log.info("%sThe best guess scores %.2f, under %.2f; %s.", nothing, guess.score, results.min_score, advice)
    elif nothing and results.searched:
        log.info("Nothing found.")


class Failures:
    """Videos that could not be read: handed on at once, or else held until it is known whether any could."""

    def __init__(self, on_error: Callable[[VideoError], None] | None) -> None:
        self._held: list[VideoError] = []
        self.add = on_error or self._held.append

    def hand_on(self, on_error: Callable[[VideoError], None] | None) -> None:
        """Those that are held, and all later ones."""
        if on_error:
            held, self._held, self.add = self._held, [], on_error
            for error in held:
                on_error(error)

    def raise_held(self) -> None:
        if self._held:
            kind = LeftOutError if any(isinstance(one, LeftOutError) for one in self._held) else VideoError
            raise kind("\n".join(map(str, self._held))) from self._held[0]

    def settle(self, read: Sequence[object]) -> None:
        if not read:
            self.raise_held()
        for error in self._held:
            log.warning("%s", error)


def sources_at(
    store: Store, paths: StrPath | Iterable[StrPath] | None, failures: Failures, photos: bool | None = False
) -> list[PathOrRecord] | None:
    """None for all that is indexed."""
    if paths is None and store.is_empty():
        raise InputError(f"nothing is indexed in {store.folder} yet; name a video or a folder")
    return None if paths is None else selected(store, paths, failures, photos)


def opened(
    store: Store,
    encoder: Encoder,
    sources: list[PathOrRecord] | None,
    failures: Failures,
    on_progress: Callable[[Progress], None] | None,
    how: Pass = Pass.FULL,
    filters: Filters | None = None,
    photos: bool | None = False,
) -> list[IndexedVideo]:
    library = Library(store, encoder, on_progress, may_be_read_only=True)
    sources = library.everything(photos is not False) if sources is None else sources
    if filters and filters.period:
        new = (one for one in sources if isinstance(one, Path) and library.is_new(one, Pass.QUICK))
        if far := set(filter(filters.rules_out, new)):
            log.info("Not indexed, since recorded at other times: %s.", count(len(far), "new video"))
            sources = [one for one in sources if one not in far]
    return list(library.videos(sources, failures.add, how))


def opened_alone(
    store: Store,
    encoder: Encoder,
    sources: list[PathOrRecord],
    failures: Failures,
    on_progress: Callable[[Progress], None] | None,
) -> IndexedVideo:
    """The video of `one_source`, without the other cameras in its file."""
    with closing(Library(store, encoder, on_progress, may_be_read_only=True).videos(sources, failures.add)) as videos:
        failures.settle(first := list(islice(videos, 1)))
    return first[0]


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.expanduser(path)) for path in listed]  # noqa: PTH111


def selected(
    store: Store, paths: StrPath | Iterable[StrPath], failures: Failures, photos: bool | None = False
) -> list[PathOrRecord]:
    sources = select(store, as_paths(paths), failures.add, photos)
    if not sources:
        failures.raise_held()
    return sources


def one_source(store: Store, video: StrPath, failures: Failures) -> list[PathOrRecord]:
    sources = selected(store, video, failures)
    if not is_one_file(sources):
        raise InputError(f"{video} has {len(sources)} videos; name one")
    return sources


def is_one_file(sources: Sequence[PathOrRecord]) -> bool:
    return len({file_of(one.path) if isinstance(one, Record) else one for one in sources}) == 1
