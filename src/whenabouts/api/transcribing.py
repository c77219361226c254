"""One video's words."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from whenabouts.api.videos import Failures, one_source
from whenabouts.core.errors import VideoError
from whenabouts.core.files import write_atomically
from whenabouts.core.progress import Progress
from whenabouts.core.types import Line
from whenabouts.export import transcripts
from whenabouts.export.saving import check_exports
from whenabouts.indexing.library import Library
from whenabouts.loading import StrPath, load_encoder
from whenabouts.media.subtitles.sidecars import find_sidecars
from whenabouts.sources.speech.choice import Speech
from whenabouts.sources.speech.source import SpeechSource
from whenabouts.sources.text.scripts import unread_note
from whenabouts.sources.text.source import TextSource
from whenabouts.store.exported import note_export
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def transcript(
    video: StrPath,
    *,
    speech: Speech | None = None,
    ocr: bool = False,
    export: StrPath | Iterable[StrPath] = (),
    overwrite: bool = False,
    index_dir: StrPath | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> list[Line]:
    """The lines that are said in a video, or with `ocr` written on screen. They are made if the index lacks them.

    `export` names files to write them to, as SRT, WebVTT or plain text.
    """
    from whenabouts.indexing.lazy_video import LazyVideo  # loads PyAV

    store, path = Store(index_dir), Path(video).expanduser()
    files = [Path(one).expanduser() for one in ([export] if isinstance(export, str | os.PathLike) else export)]
    for file in files:
        transcripts.check_format(file)
    check_exports(files, [path, *(one.path for one in (find_sidecars(path) if path.is_file() else ()))], overwrite)
    source = one_source(store, video, Failures(None))[0]
    if not isinstance(source, Path):
        raise VideoError(f"{video}: offline; connect its drive")
    file_only = LazyVideo(source.name, source, lambda: Library(store, load_encoder()))  # its picture is not indexed
    if ocr:
        lines = (texts := TextSource(store, True, on_progress, True)).lines(file_only, source.name)
        if unread := texts.unread(file_only):
            log.warning("%s", unread_note(source.name, unread))
    else:
        lines = SpeechSource(store, speech or True, on_progress, True).lines(file_only, source.name)
    for file in files if lines else ():
        write_atomically(file, transcripts.as_text(file.suffix.lower(), lines).encode())
        if ocr:
            note_export(file)
    return lines
