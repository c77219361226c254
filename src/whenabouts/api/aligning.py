"""Placing a list of steps in one video."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from whenabouts.api.videos import Failures, one_source, opened_alone
from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.limits import check_min_score, check_steps
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Match
from whenabouts.loading import StrPath, encoder_for, load_encoder, load_pipeline
from whenabouts.query.lists.steps import parse_steps
from whenabouts.search.step_placing import PlacedStep, align_steps
from whenabouts.sources.registry import Options, check_options
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def align(
    steps: str | Sequence[str],
    video: StrPath,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    model: StrPath | Grounder | None = None,
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **options: Any,
) -> list[Match | None]:
    """A match for each step in a video, in the steps' order, with None for one that is not shown.

    `steps` is a list of sentences, or the text of a numbered or bulleted list. The `options` are as in `find`.
    """
    placed = place_steps(steps, video, min_score, model, options, index_dir, encoder, runtime, on_progress)
    return [one.match if one.is_shown else None for one in placed]


def place_steps(
    steps: str | Sequence[str],
    video: StrPath,
    min_score: float,
    model: StrPath | Grounder | None,
    options: Options,
    index_dir: StrPath | None,
    encoder: StrPath | None,
    runtime: str | None,
    on_progress: Callable[[Progress], None] | None,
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
    sources = one_source(store, video, failures)

    load = partial(load_encoder, encoder_for(model, encoder), runtime)
    pipeline, frame_encoder = load_pipeline(store, load, model, False, options, on_progress), load()
    for number, step in enumerate(steps, 1):
        if not frame_encoder.reads_whole(step):
            log.warning("step %d is longer than the encoder reads, so only its beginning counts", number)
    return align_steps(opened_alone(store, frame_encoder, sources, failures, on_progress), steps, pipeline, min_score)
