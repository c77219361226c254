"""Writes an export for a client, and stops when that client has gone."""

import logging
import threading
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from whenabouts.core.cancellation import cancelled_by
from whenabouts.core.files import partial_file
from whenabouts.core.types import Match
from whenabouts.export.saving import check_exports, save, save_clips
from whenabouts.export.text import one_line


class _Warnings(logging.Handler):
    """Those of the thread that makes it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages, self._thread = list[str](), threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(one_line(record.getMessage()))


async def export(matches: Sequence[Match], path: Path, padding: float) -> list[str]:
    """Gives the warnings. A `.zip` has a clip of each match. Cancelling the task ends the work."""
    is_cancelled = threading.Event()

    def write() -> list[str]:
        logger, warnings = logging.getLogger("whenabouts"), _Warnings()
        logger.addHandler(warnings)
        try:
            with cancelled_by(is_cancelled):
                (_save_zip if path.suffix.lower() == ".zip" else save)(matches, path, padding=padding)
        finally:
            logger.removeHandler(warnings)
        return list(dict.fromkeys(warnings.messages))

    try:
        return await anyio.to_thread.run_sync(write, abandon_on_cancel=True)
    finally:
        is_cancelled.set()


def _save_zip(matches: Sequence[Match], path: Path, *, padding: float) -> None:
    check_exports([path], (), overwrite=False)
    with TemporaryDirectory(prefix="whenabouts-") as folder, partial_file(path) as partial:
        clips = save_clips(matches, folder, padding=padding)
        with zipfile.ZipFile(partial, "w") as archive:
            for clip in clips:
                archive.write(clip, clip.name)
