"""One video's chapters."""

from collections.abc import Callable
from typing import Any

from whenabouts.api.videos import Failures, log_notes, one_source, opened_alone
from whenabouts.core.progress import Progress
from whenabouts.core.types import Match
from whenabouts.loading import StrPath, load_encoder
from whenabouts.search.chapters.listing import list_chapters
from whenabouts.sources.registry import check_options, open_sources
from whenabouts.store.store import Store


def chapters(
    video: StrPath,
    *,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> list[Match]:
    """The parts of a video, split where the slide, the topic or the scene changes. A match's `query` is its title.

    The `options`, `speech` and `ocr`, are as in `find`.
    """
    check_options(options)
    store, failures = Store(index_dir), Failures(None)
    sources, named = open_sources(store, options, on_progress, True), one_source(store, video, failures)
    indexed = opened_alone(store, load_encoder(encoder, runtime), named, failures, on_progress)
    log_notes(results := list_chapters(indexed, sources))
    return results.matches
