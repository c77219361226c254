"""Asks a grounder about labelled samples, opening each video once."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from whenabouts.core.cluster import one_by_one
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Answer
from whenabouts.research.datasets.dataset import Dataset, Row, to_sample
from whenabouts.research.datasets.features import Opener
from whenabouts.research.evaluation.journal import AnswerJournal
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.search.refining.validation import ask

log = logging.getLogger(__name__)

_KEPT_MOMENTS = 10

Groups = list[list[Row]]  # of one video
Answered = tuple[float, list[tuple[Row, Answer]]]  # with the video's duration


def shard(dataset: Dataset, number: int, count: int) -> Dataset:
    """Every `count`th video. Shards may be numbered from 0 or from 1."""
    videos = sorted(dataset.videos)[number % count :: count]
    if not videos:
        raise InputError(f"shard {number}/{count} is empty: there are only {len(dataset.videos)} videos")
    return dataset.of_videos(videos)


def predict(
    dataset: Dataset,
    open_video: Opener,
    grounder: Grounder,
    on_error: Callable[[VideoError], None],
    on_progress: Callable[[int, int], None] = lambda done, count: None,
) -> Predictions:
    """A video that cannot be read goes to `on_error`, and its queries get no answers."""
    return collect(dataset, partial(one_by_one, partial(answer_video, open_video, grounder)), on_error, on_progress)


def collect(
    dataset: Dataset,
    run: Callable[[dict[str, Groups]], Iterable[tuple[str, Answered | VideoError]]],
    on_error: Callable[[VideoError], None],
    on_progress: Callable[[int, int], None],
    journal: AnswerJournal | None = None,
) -> Predictions:
    """`run` answers videos by name, in any order."""
    by_video: dict[str, Groups] = {}
    for group in dataset.groups():
        by_video.setdefault(group[0].video, []).append(group)

    predictions = journal.predictions() if journal else Predictions()
    if resumed := len(predictions.durations):
        log.info("Resuming after %d of %d videos; --restart begins anew.", resumed, len(by_video))
    on_progress(resumed, len(by_video))
    pending = {name: groups for name, groups in by_video.items() if name not in predictions.durations}
    for done, (name, result) in enumerate(run(pending), resumed + 1):
        on_progress(done, len(by_video))
        if isinstance(result, VideoError):
            on_error(result)
            continue
        predictions.durations[name], answered = result
        predictions.answers |= {row.target.id: answer for row, answer in answered}
        if journal:
            journal.add_video(name, *result)
    return predictions


def answer_video(open_video: Opener, grounder: Grounder, groups: Groups) -> Answered:
    video = open_video(groups[0][0].video, groups[0][0].duration)
    answered = list(_answers(video, groups, grounder))
    return video.duration, answered


def _answers(video: Video, groups: Sequence[list[Row]], grounder: Grounder) -> Iterator[tuple[Row, Answer]]:
    for group in groups:
        for row, answer in zip(group, ask(grounder, video, to_sample(group).request), strict=True):
            yield row, replace(answer, moments=answer.moments[: len(row.candidates) or _KEPT_MOMENTS])
