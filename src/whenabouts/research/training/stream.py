"""The examples of a run, in order. Each depends only on the seed and its position.

So a run is the same however it is interrupted, and however many processes and threads share it.
"""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby
from typing import Any

import numpy as np

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.files import short_hash
from whenabouts.core.protocols import Video
from whenabouts.core.types import Request, Sample, Target, Task
from whenabouts.research.models.trainable import Trainable
from whenabouts.research.training.corpus import Corpus

log = logging.getLogger(__name__)

_ATTEMPTS = 10
# A resume file holds a hash of these fields, so a field that is added later must not be listed.
_IDENTIFYING = {
    Sample: ("video_id", "request", "targets", "duration"),
    Request: ("queries", "task", "candidates", "options", "transcript"),
    Target: (
        "spans",
        "id",
        "votes",
        "context",
        "context_query",
        "enriched",
        "labelled_by",
        "choice",
        "category",
        "withheld",
    ),
}


@dataclass(frozen=True)
class _Item:
    corpus: Corpus
    sample: Sample

    @property
    def place(self) -> tuple[str, str, float]:
        times = (span.middle for target in self.sample.targets for span in target.spans)
        return self.corpus.name, self.sample.video_id, next(times, 0.0)


class Stream:
    def __init__(
        self, model: Trainable, corpora: Sequence[Corpus], foreign_queries: float, seed: int, group_size: int = 1
    ) -> None:
        """Samples that are near each other in a video come in groups, so that they can share their frames."""
        self._model, self._foreign_queries, self._seed, self._group_size = model, foreign_queries, seed, group_size
        self._items: list[_Item] = []
        self._shares: list[tuple[range, int]] = []  # each data set's items, and how many of them an epoch draws
        self._asked: dict[str, set[str]] = {}
        for corpus in corpora:
            first = len(self._items)
            self._items += [_Item(corpus, sample) for sample in _samples(model, corpus)]
            if count := len(self._items) - first:
                self._shares.append((range(first, len(self._items)), max(1, round(corpus.weight * count))))
            for row in corpus.dataset.rows:
                self._asked.setdefault(row.video, set()).add(row.query)
        if not any(target.spans for item in self._items for target in item.sample.targets):
            raise InputError("no training label has a time inside its video; check that times are in seconds")
        self.epoch_length = sum(count for _, count in self._shares)
        self._order = lru_cache(maxsize=4)(self._shuffle)
        self._example = lru_cache(maxsize=group_size if group_size > 1 else 0)(self._draw)

    @property
    def id(self) -> str:
        """Changes with the labels."""
        return hash_of(item.sample for item in self._items)

    def examples(self, positions: Iterable[int], workers: int = 0) -> Iterator[Any]:
        if not workers:
            yield from map(self._example, positions)
            return
        ahead: deque[Future[Any]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for position in positions:
                ahead.append(pool.submit(self._example, position))
                if len(ahead) > 4 * workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)

    def _draw(self, position: int) -> Any:
        rng = np.random.default_rng([self._seed, 0, position])
        epoch, place = divmod(position, self.epoch_length)
        number, rank = self._order(epoch)[place]
        item = self._items[number]
        for attempt in range(_ATTEMPTS):
            try:
                video = item.corpus.open(item.sample.video_id, item.sample.duration)
                sample = self._maybe_foreign(item.sample, rng)
                if rank and not attempt:
                    return self._model.example_beside(self._example(position - rank), sample, video, rng)
                return self._model.example(sample, video, rng, partial(self._another_video, item.sample, rng))
            except VideoError as error:  # damage that opening it did not show
                log.warning("%s; another sample takes its place", error)
                item = self._items[rng.integers(len(self._items))]
        raise VideoError(f"{_ATTEMPTS} videos in a row could not be read; the same command resumes once they can be")

    def _another_video(self, sample: Sample, rng: np.random.Generator) -> Video | None:
        """One where the sentence is not labelled."""
        for _ in range(_ATTEMPTS):
            other = self._items[rng.integers(len(self._items))]
            if sample.request.queries[0] not in self._asked[other.sample.video_id]:
                return other.corpus.open(other.sample.video_id, other.sample.duration)
        return None

    def _maybe_foreign(self, sample: Sample, rng: np.random.Generator) -> Sample:
        """Most labels have no absent events, and a model that has met none finds everything."""
        if sample.request.task is not Task.QUERY or rng.random() >= self._foreign_queries:
            return sample
        other = self._items[rng.integers(len(self._items))].sample.request.queries[0]
        if other in self._asked[sample.video_id]:
            return sample
        return replace(sample, request=replace(sample.request, queries=(other,)), targets=(Target(()),))

    def _shuffle(self, epoch: int) -> list[tuple[int, int]]:
        """Each item's number, and its rank in its group."""
        rng = np.random.default_rng([self._seed, 1, epoch])
        drawn = [np.resize(rng.permutation(items), count) for items, count in self._shares]
        order = rng.permutation(np.concatenate(drawn)).tolist()
        if self._group_size == 1:
            return [(number, 0) for number in order]
        groups = []
        order.sort(key=lambda number: self._items[number].place)
        for _, of_video in groupby(order, lambda number: self._items[number].place[:-1]):
            numbers = list(of_video)
            groups += [numbers[at : at + self._group_size] for at in range(0, len(numbers), self._group_size)]
        return [(number, rank) for at in rng.permutation(len(groups)) for rank, number in enumerate(groups[at])]


def hash_of(samples: Iterable[Sample]) -> str:
    return short_hash(f"[{', '.join(map(_describe, samples))}]")


def _describe(value: object) -> str:
    """As `repr`, with only the identifying fields."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_describe, value))}{',' if len(value) == 1 else ''})"
    if names := _IDENTIFYING.get(type(value)):
        return f"{type(value).__name__}({', '.join(f'{name}={_describe(vars(value)[name])}' for name in names)})"
    return repr(value)


def _samples(model: Trainable, corpus: Corpus) -> Iterator[Sample]:
    """Without labels whose times cannot be true, which would be learnt as absent."""
    durations = {row.video: corpus.open(row.video, row.duration).duration for row in corpus.dataset.rows}
    sound = [
        row
        for row in corpus.dataset.rows
        if row.query.strip() and all(one.start <= min(one.end, durations[row.video]) for one in row.target.spans)
    ]
    if faulty := len(corpus.dataset.rows) - len(sound):
        log.warning("%s: not training on %d labels that are empty, reversed or past the end", corpus.name, faulty)
    for sample in corpus.only(sound).dataset.samples:
        yield from model.split(sample, durations[sample.video_id])
