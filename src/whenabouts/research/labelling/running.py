"""Takes a data set through the pipeline."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import lru_cache

from whenabouts.core.cluster import spread
from whenabouts.core.errors import VideoError
from whenabouts.core.journal import Journal
from whenabouts.core.protocols import Video
from whenabouts.core.types import Clip, Span
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.labelling import Kind, rewriting
from whenabouts.research.labelling.attempts import LabellingModels, Outcome
from whenabouts.research.labelling.negatives import write_negatives
from whenabouts.search.refining.frame_sampling import sample_clip

log = logging.getLogger(__name__)

UNREADABLE = "the video cannot be read"

_UNCROPPED_FRAMES = 2  # times those of a crop
_NAMED_FAILURES = 5

Jobs = dict[str, list[Row]]  # the rows that each outcome is about, by its key


def jobs(dataset: Dataset, kind: Kind) -> Jobs:
    grouped: Jobs = {}
    for row in dataset.rows:
        grouped.setdefault(row.video if kind is Kind.NEGATIVES else row.target.id, []).append(row)
    return grouped


def collect(
    everything: Jobs,
    run: Callable[[Jobs], Iterable[Outcome]],
    journal: Journal[Outcome],
    on_progress: Callable[[int, int], None],
) -> dict[str, Outcome]:
    if done := {outcome.key: outcome for outcome in journal.read()}:
        log.info("Resuming after %d of %d; --restart begins anew.", len(done), len(everything))
    on_progress(len(done), len(everything))
    for outcome in run({key: rows for key, rows in everything.items() if key not in done}):
        if outcome.skipped != UNREADABLE:  # that may be mended before the next run
            journal.add(outcome)
        done[outcome.key] = outcome
        on_progress(len(done), len(everything))
    return {key: done[key] for key in everything}


def on_cluster(address: str, load_labeller: Callable[[], "Labeller"], pending: Jobs) -> Iterator[Outcome]:
    """A worker takes all of a video's jobs, since they share frames."""

    def start() -> Callable[[Jobs], list[Outcome]]:
        labeller = load_labeller()
        return lambda share: list(labeller.outcomes(share))

    by_video: dict[str, Jobs] = {}
    for key, rows in pending.items():
        by_video.setdefault(rows[0].video, {})[key] = rows
    for video, result in spread(address, start, by_video):
        lost = [Outcome(key, skipped=UNREADABLE) for key in by_video[video]]
        outcomes = lost if isinstance(result, VideoError) else result
        if any(one.skipped == UNREADABLE for one in outcomes):
            log.warning("%s", result if isinstance(result, VideoError) else f"{video}: {UNREADABLE}")
        yield from outcomes


class Labeller:
    def __init__(self, models: LabellingModels, kind: Kind, open_video: Callable[[str], Video]) -> None:
        self._crew, self._kind = models, kind
        self._workers = max(model.concurrency for model in (models.captioner, models.writer, models.verifier))
        self._open = lru_cache(2 * self._workers)(open_video)
        self._clip = lru_cache(2 * self._workers)(self._read_clip)  # labels often share an interval
        self._failures: set[str] = set()

    def outcomes(self, pending: Jobs) -> Iterator[Outcome]:
        ordered = sorted(pending.items(), key=lambda job: (job[1][0].video, job[1][0].target.spans))
        if self._workers == 1:  # in this thread, so that Ctrl-C stops it at once
            yield from (self._label(*job) for job in ordered)
            return
        pool = ThreadPoolExecutor(self._workers)
        try:
            yield from (one.result() for one in as_completed([pool.submit(self._label, *job) for job in ordered]))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _label(self, key: str, rows: Sequence[Row]) -> Outcome:
        if not any(row.target.spans and row.query.strip() for row in rows):
            return Outcome(key, skipped="no interval or no sentence")
        try:
            return self._look(key, rows)
        except VideoError as error:
            if rows[0].video not in self._failures and len(self._failures) < _NAMED_FAILURES:
                log.warning("%s", error)
            self._failures.add(rows[0].video)
            return Outcome(key, skipped=UNREADABLE)

    def _look(self, key: str, rows: Sequence[Row]) -> Outcome:
        models, row = self._crew, rows[0]
        if self._kind is Kind.PARAPHRASE:
            return rewriting.paraphrase(models, row)
        video = self._open(row.video)
        if self._kind is Kind.NEGATIVES:
            return write_negatives(models, rows, video)
        if self._kind is Kind.UNCROPPED:
            whole = self._clip(row.video, Span(0, video.duration), _UNCROPPED_FRAMES * models.frames)
            return rewriting.enrich(models, row, whole)
        if not (span := rewriting.labelled_span(row, video.duration)):
            return Outcome(key, skipped="the interval is outside the video")
        if self._kind is Kind.NARRATION:
            return rewriting.from_narration(models, row, video, span)
        return rewriting.enrich(models, row, self._clip(row.video, span, models.frames))

    def _read_clip(self, video: str, span: Span, frames: int) -> Clip:
        return sample_clip(self._open(video), span, frames)
