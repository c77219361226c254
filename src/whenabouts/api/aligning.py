"""Placing a list of steps in one video, or a shot list in a library."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from whenabouts.api.videos import Failures, is_one_file, opened, opened_alone, selected
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.errors import VideoError
from whenabouts.core.limits import check_min_score, check_steps
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Match
from whenabouts.export.notebook import Matches
from whenabouts.indexing.job import Pass
from whenabouts.loading import StrPath, encoder_for, load_encoder, load_pipeline
from whenabouts.query.lists.steps import parse_steps
from whenabouts.search.shot_list import cut_from
from whenabouts.search.step_placing import PlacedStep, align_steps
from whenabouts.sources.registry import Options, check_options
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def align(
    steps: str | Sequence[str],
    video: StrPath | Iterable[StrPath],
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    photos: bool | None = None,
    model: StrPath | Grounder | None = None,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    on_error: Callable[[VideoError], None] | None = None,
    **options: Any,
) -> list[Match | None]:
    """A match for each step in a video, in the steps' order, with None for one that is not shown.

    `steps` is a list of sentences, or the text of a numbered or bulleted list. The other arguments are as in `find`.
    If `video` is a folder or several videos, each step gets its best shot among them all, and none is used twice.
    """
    settings = index_dir, encoder, runtime, on_progress, on_error
    placed = place_steps(steps, video, min_score, photos, model, options, *settings)
    return Matches(one.match if one.is_shown else None for one in placed)


def place_steps(
    steps: str | Sequence[str],
    paths: StrPath | Iterable[StrPath],
    min_score: float,
    photos: bool | None,
    model: StrPath | Grounder | None,
    options: Options,
    index_dir: StrPath | None,
    encoder: StrPath | None,
    runtime: str | None,
    on_progress: Callable[[Progress], None] | None,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[PlacedStep]:
    """As `align`, with the best guess for a step that is not shown. It is not public."""
    if isinstance(steps, str):
        parsed = parse_steps(steps)
        log.info("%s", parsed.summary)
        steps = parsed.steps
    check_steps(steps := list(steps))
    check_min_score(min_score)
    check_options(options)
    store, failures = Store(index_dir), Failures(None)
    sources = selected(store, paths, failures, photos)

    load = partial(load_encoder, encoder_for(model, encoder), runtime)
    pipeline, frame_encoder = load_pipeline(store, load, model, False, options, on_progress), load()
    for number, step in enumerate(steps, 1):
        if not frame_encoder.reads_whole(step):
            log.warning("step %d is longer than the encoder reads, so only its beginning counts", number)
    if is_one_file(sources):
        return align_steps(
            opened_alone(store, frame_encoder, sources, failures, on_progress), steps, pipeline, min_score
        )
    failures.hand_on(on_error)
    failures.settle(videos := opened(store, frame_encoder, sources, failures, on_progress, Pass.FULL_IF_NEW))
    return cut_from(videos, steps, pipeline, store, min_score, on_error or log.warning)
