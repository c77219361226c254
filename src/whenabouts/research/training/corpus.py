"""A data set with its videos, and the part of it that is held out."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.files import short_hash
from whenabouts.indexing.library import Library
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.datasets.features import Features, Opener, opening_flow_too
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.video_folder import VideoFolder
from whenabouts.research.training.recipe import Recipe, Source

log = logging.getLogger(__name__)

_OPEN_TRACKS = 2048
_NAMED_FAILURES = 5


@dataclass(frozen=True)
class Corpus:
    name: str
    dataset: Dataset
    weight: float
    open: Opener

    def only(self, rows: Iterable[Row]) -> "Corpus":
        return replace(self, dataset=replace(self.dataset, rows=tuple(rows)))


def read_corpus(
    name: str, source: Source, recipe: Recipe, encoder: str, library: Callable[[], Library], training: bool
) -> Corpus:
    place = recipe.place
    dataset = read_dataset(place(source.labels), source.format, source.task, source.split, training)
    rows = [
        row if source.transcript else replace(row, transcript=()) for row in dataset.rows if not row.target.withheld
    ]
    if source.enriched:
        rows = _with_enriched(rows, place(source.enriched))
    for folder in filter(None, [source.videos, source.features, source.flow]):
        if not place(folder).exists():
            raise InputError(f"{place(folder)} does not exist")
    if dataset.is_published and not (source.videos or source.features):
        raise InputError(f"{dataset.path} needs videos=DIR or features=DIR")
    videos: Features | VideoFolder = (
        Features(place(source.features), dataset.videos, encoder, source.fps)
        if source.features
        else VideoFolder(dataset, source.videos and place(source.videos), library)
    )

    open_video: Opener = videos.open
    if source.flow:
        open_video = opening_flow_too(open_video, Features(place(source.flow), dataset.videos, "flow", source.fps))
    remembering = lru_cache(_OPEN_TRACKS if recipe.model.uses_track else None)
    return Corpus(name, dataset, source.weight, remembering(open_video)).only(rows)


def readable(corpus: Corpus, with_tracks: bool, on_progress: Callable[[int, int], None]) -> Corpus:
    """Opens each video once, and indexes it if need be, so that none is found missing hours into a run."""
    stated, durations, failures = {row.video: row.duration for row in corpus.dataset.rows}, {}, []
    for done, (name, duration) in enumerate(stated.items()):
        on_progress(done, len(stated))
        try:
            video = corpus.open(name, duration)
            if with_tracks:
                video.track()
            durations[name] = video.duration
        except VideoError as error:
            failures.append(error)
    for failure in failures[:_NAMED_FAILURES]:
        log.warning("%s", failure)
    if not durations:
        raise InputError(f"{corpus.dataset.path} has no labelled video that can be read")
    if failures:
        log.warning("%s: %d of %d videos are left out", corpus.dataset.path, len(failures), len(stated))
    rows = (row for row in corpus.dataset.rows if row.video in durations)
    return corpus.only(replace(row, duration=row.duration or durations[row.video]) for row in rows)


def hold_out(corpus: Corpus, share: float, most_queries: int, least_videos: int) -> tuple[Corpus, Corpus]:
    """Whole videos if there are several. Chosen by name, so that sets which share videos hold out the same ones."""
    rows = corpus.dataset.rows
    if len(rows) < 2:
        raise InputError(f"{corpus.dataset.path} has too few labels to hold any out; add more, or set held_out=0")
    keys = [row.video if len(corpus.dataset.videos) > 1 else row.target.id for row in rows]
    shuffled = sorted(set(keys), key=short_hash)
    count = round(min(len(shuffled) * share, max(len(shuffled) * most_queries / len(rows), least_videos)))
    held = set(shuffled[: min(max(count, 1), len(shuffled) - 1)])
    kept, out = ([row for row, key in zip(rows, keys, strict=True) if (key in held) == side] for side in (False, True))
    groups = corpus.only(out).dataset.groups()
    asked = {row.target.id for group in groups[:: max(len(out) // most_queries, 1)] for row in group}
    return corpus.only(kept), corpus.only(row for row in out if row.target.id in asked)


def hold_out_of_all(corpora: Sequence[Corpus], recipe: Recipe) -> tuple[list[Corpus], list[Corpus]]:
    held_out = [hold_out(one, recipe.held_out, recipe.validation_queries, recipe.validation_videos) for one in corpora]
    # Two sets may label the same video, and what one holds out the other must not train on.
    pairs = zip(corpora, held_out, strict=True)
    unseen = {video for whole, (kept, _) in pairs for video in set(whole.dataset.videos) - set(kept.dataset.videos)}
    corpora = [kept.only(row for row in kept.dataset.rows if row.video not in unseen) for kept, _ in held_out]
    return corpora, [out for _, out in held_out]


def _with_enriched(rows: list[Row], path: Path) -> list[Row]:
    enriched = {row.target.id: row.target.enriched for row in read_dataset(path).rows if row.target.enriched}
    if not any(row.target.id in enriched for row in rows):
        raise InputError(f"{path} has no enriched query for an id of the labels")
    return [
        replace(row, target=replace(row.target, enriched=enriched.get(row.target.id, row.target.enriched)))
        for row in rows
    ]
