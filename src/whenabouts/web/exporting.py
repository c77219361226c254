"""Writes an export for a client, and stops when that client has gone."""

import logging
import threading
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from whenabouts.core.cancellation import cancelled_by
from whenabouts.core.files import writing_to
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Match
from whenabouts.export.names import name_for
from whenabouts.export.pieces import warn_of_loss
from whenabouts.export.saving import save, save_clips
from whenabouts.export.text import one_line
from whenabouts.web import schemas
from whenabouts.web.served_videos import ServedVideos

_NOTICEABLE_SECONDS = 0.1


class _Warnings(logging.Handler):
    """Those of the thread that makes it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages, self._thread = list[str](), threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(one_line(record.getMessage()))


async def export(
    served: ServedVideos, wanted: schemas.Export, folder: Path, name: str | None = None
) -> tuple[Path, list[str]]:
    """Gives a new file in `folder`, and the warnings. Cancelling the task ends the work."""
    is_cancelled = threading.Event()

    def write() -> tuple[Path, list[str]]:
        logger, warnings = logging.getLogger("whenabouts"), _Warnings()
        logger.addHandler(warnings)
        try:
            with cancelled_by(is_cancelled):
                matches = _matches(served, wanted.moments, wanted.padding, wanted.sort)
                writer = _save_zip if wanted.format == "zip" else save
                usual = folder / f"{name or name_for(matches)}.{wanted.format}"
                path = _write_new(usual, lambda draft: writer(matches, draft, padding=wanted.padding))
        finally:
            logger.removeHandler(warnings)
        return path, list(dict.fromkeys(warnings.messages))

    try:
        return await anyio.to_thread.run_sync(write, abandon_on_cancel=True)
    finally:
        is_cancelled.set()


def _matches(served: ServedVideos, moments: Sequence[schemas.Chosen], padding: float, sort: Sort | None) -> list[Match]:
    matches = [served.match(one.video, one.query, one.span, one.score, padding) for one in moments]
    for asked, match in zip(moments, matches, strict=True):
        if asked.span.length - match.span.length > _NOTICEABLE_SECONDS:
            last = match.parts[-1].video if match.parts else match.video
            cause = f"{last.name} ends there, and a file that follows it is gone or is not served"
            warn_of_loss(match.query, match.span.length, asked.span.length, cause)
    return sort_matches(matches, sort) if sort else matches


def _write_new(usual: Path, write: Callable[[Path], None]) -> Path:
    """At `usual`, or with the first number that is free. Creating the file claims its name, against any process."""
    with writing_to(usual):
        usual.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=usual.parent, ignore_cleanup_errors=True) as drafts:
            write(draft := Path(drafts, usual.name))
            for number in count(1):
                with suppress(FileExistsError):
                    (path := usual.with_stem(f"{usual.stem}-{number}") if number > 1 else usual).touch(exist_ok=False)
                    break
            return draft.replace(path)


def _save_zip(matches: Sequence[Match], path: Path, *, padding: float) -> None:
    with TemporaryDirectory(prefix="whenabouts-") as folder, zipfile.ZipFile(path, "w") as archive:
        for clip in save_clips(matches, folder, padding=padding):
            archive.write(clip, clip.name)
