"""The report on a period."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from whenabouts.api.videos import Failures, opened, sources_at
from whenabouts.core.errors import VideoError
from whenabouts.core.files import write_atomically
from whenabouts.core.pages import is_page
from whenabouts.core.progress import Progress
from whenabouts.core.replies import Reply
from whenabouts.loading import StrPath, load_encoder, load_pipeline
from whenabouts.outputs import Output, check_outputs
from whenabouts.query.dates import When
from whenabouts.search.answers.day_report import AFTER_HEADING, report_on
from whenabouts.search.filters import Filters
from whenabouts.search.narrowing import Narrowing
from whenabouts.sources.registry import check_options
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def report(
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    out: StrPath,
    since: When | None = None,
    until: When | None = None,
    camera: str | Sequence[str] | None = None,
    overwrite: bool = False,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> Reply:
    """Writes one HTML page on what the fixed cameras saw and heard. Gives its first lines, and its visits and sounds.

    With no `since`, a long recording is cut to its last week. The other arguments are as in `find`.
    """
    check_options(options)
    narrowing, page = Narrowing(filters=Filters.of(since, until, camera)), Path(out).expanduser()
    store, failures = Store(index_dir), Failures(on_error)
    check_outputs([Output(page, partial(is_page, after_heading=AFTER_HEADING))], (), overwrite)
    named, frame_encoder = sources_at(store, paths, failures), load_encoder(encoder, runtime)
    videos = opened(store, frame_encoder, named, failures, on_progress, filters=narrowing.filters)
    failures.settle(videos)
    made = report_on(videos, load_pipeline(store, lambda: frame_encoder, None, False, options, on_progress), narrowing)
    for note in made.notes:
        log.warning("%s", note)
    write_atomically(page, made.html())
    return Reply(made.overview, tuple(made.matches), is_answered=bool(made.cameras))
