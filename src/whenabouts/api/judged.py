"""The verdicts that a file of labels has on one search."""

import logging
from collections.abc import Sequence
from pathlib import Path

from whenabouts.api.videos import as_paths
from whenabouts.core.errors import InputError
from whenabouts.core.examples import Verdict
from whenabouts.core.wording import count, listed
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.job import Pass
from whenabouts.indexing.library import Library
from whenabouts.loading import StrPath
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


class Judged:
    def __init__(self, query: str | None, file: StrPath | None) -> None:
        """The file is read now, so that a fault in it is told before any video is indexed."""
        self._file, self._labels = None if file is None else as_paths(file)[0], []
        if self._file and query is None:
            raise InputError("labels are of a sentence; with examples alone, use --like and --unlike")
        if self._file and query is not None:
            from whenabouts.labels.verdict_files import labels_for  # a plain search needs no reader of labels

            self._labels = labels_for(query, self._file)

    def among(
        self, searched: Sequence[IndexedVideo], store: Store, encoder: Encoder
    ) -> tuple[list[Verdict], dict[Path, IndexedVideo]]:
        """With their videos, by real path. One that is indexed but not searched still gives examples."""
        if not self._file:
            return [], {}
        from whenabouts.labels.verdict_files import verdicts_in
        from whenabouts.labels.whereabouts import Whereabouts

        verdicts = list(verdicts_in(self._labels, self._file.parent, Whereabouts(searched, {})))
        wanted, library = {str(one.spot.video) for one in verdicts}, Library(store, encoder, may_be_read_only=True)
        videos = {Path(one.record.path): one for one in searched if one.record.path in wanted}
        others = [one for one in sorted(map(Path, wanted)) if one not in videos and not library.is_new(one, Pass.QUICK)]
        videos |= {one.path: one for one in library.videos(others, log.warning, Pass.FULL_IF_NEW)} if others else {}
        if unknown := sorted(set(map(Path, wanted)) - set(videos)):
            log.warning(
                "The labels of %s are not used, since the index lacks that.", listed([one.name for one in unknown], 3)
            )
        right, wrong = (
            sum(one.is_right == own and one.spot.video in videos for one in verdicts) for own in (True, False)
        )
        if right or wrong:
            log.info("Learning from %s and %s.", count(right, "right moment"), count(wrong, "wrong one"))
        else:
            log.info("%s has no labels for this query.", self._file)
        return verdicts, videos
