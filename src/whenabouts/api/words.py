"""One video's words, and the chapters that are made from them."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from whenabouts.api.videos import Failures, log_notes, one_source, opened_alone
from whenabouts.core.errors import VideoError
from whenabouts.core.files import write_atomically
from whenabouts.core.types import Line, Match
from whenabouts.export import transcripts
from whenabouts.export.saving import check_exports
from whenabouts.library.exported import note_export
from whenabouts.library.library import Library, Progress
from whenabouts.library.screen_texts import ScreenTexts
from whenabouts.library.store import Store
from whenabouts.loading import StrPath, load_encoder, load_transcripts
from whenabouts.ocr.scripts import unread_note
from whenabouts.search.chapters import list_chapters
from whenabouts.search.transcript import said_lines, written_lines
from whenabouts.speech import Speech
from whenabouts.speech.sidecars import find_sidecars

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
    """What is said in a video, or with `ocr` what is written on screen. It is made if the index lacks it.

    `export` names files to write it to, as SRT, WebVTT or plain text.
    """
    from whenabouts.library.lazy_video import LazyVideo  # loads PyAV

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
        lines = written_lines(file_only, texts := ScreenTexts(store, True, on_progress, True), source.name)
        if unread := texts.unread(file_only):
            log.warning("%s", unread_note(source.name, unread))
    else:
        lines = said_lines(file_only, load_transcripts(store, speech or True, on_progress, True), source.name)
    for file in files if lines else ():
        write_atomically(file, transcripts.as_text(file.suffix.lower(), lines).encode())
        if ocr:
            note_export(file)
    return lines


def chapters(
    video: StrPath,
    *,
    speech: bool | Speech | None = None,
    ocr: bool | None = None,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> list[Match]:
    """The parts of a video, split where the slide, the topic or the scene changes. A match's `query` is its title.

    `speech` and `ocr` are as in `find`.
    """
    store, failures = Store(index_dir), Failures(None)
    said = None if speech is False else load_transcripts(store, speech, on_progress, True)
    written = None if ocr is False else ScreenTexts(store, bool(ocr), on_progress, True)
    sources = one_source(store, video, failures)
    indexed = opened_alone(store, load_encoder(encoder, runtime), sources, failures, on_progress)
    log_notes(results := list_chapters(indexed, said, written))
    return results.matches
