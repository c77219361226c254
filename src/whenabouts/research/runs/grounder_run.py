"""The part of `eval` that runs a grounder: its videos, its progress, and what is recorded about it."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from whenabouts import loading
from whenabouts.core import cluster
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.files import short_hash
from whenabouts.core.progress import Counting, uncounted
from whenabouts.core.protocols import Grounder
from whenabouts.encoders.cache import cache_folder
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.library import Library
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.datasets.features import Features, Opener, opening_flow_too
from whenabouts.research.evaluation import context
from whenabouts.research.evaluation.journal import AnswerJournal
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.research.evaluation.running import Answered, Groups, answer_video, collect
from whenabouts.research.evaluation.video_folder import VideoFolder
from whenabouts.sources.registry import Options
from whenabouts.store.store import Store

log = logging.getLogger(__name__)

_NAMED_FAILURES = 5


@dataclass
class GrounderRun:
    dataset: Dataset
    model: str | Grounder | None = None
    enrich: str | bool = False
    options: Options = field(default_factory=dict)
    videos: Path | None = None
    features: Path | None = None
    flow: Path | None = None
    fps: float | None = None
    index: Path | None = None
    encoder: str | None = None
    runtime: str | None = None
    shard: str | None = None
    ray: str | None = None
    progress: Counting = uncounted
    _failures: list[VideoError] = field(default_factory=list)
    _journal: AnswerJournal | None = None

    @property
    def name(self) -> str:
        return (self._model_name or "default grounder") + ", enriching" * bool(self.enrich)

    @property
    def _model_name(self) -> str | None:
        return self.model if isinstance(self.model, str | None) else type(self.model).__name__

    @cached_property
    def folder(self) -> VideoFolder:
        return VideoFolder(self.dataset, self.videos, lambda: Library(Store(self.index), self._load_encoder()))

    def with_lengths(self, training: Dataset) -> Dataset:
        """For the frequency prior. Labels that give no lengths take them from their features or videos."""
        if self.dataset.rows[0].candidates or any(row.duration for row in training.rows):
            return training
        source = self._features(self.features, training) if self.features else VideoFolder(training, self.videos)
        lengths = {}
        with self.progress("Reading lengths", "videos") as on_progress:
            for done, name in enumerate(training.videos):
                on_progress(done, len(training.videos))
                with suppress(VideoError):
                    lengths[name] = source.open(name).duration
        if 0 < len(lengths) < (count := len(training.videos)):
            log.warning("%s: only %d of %d videos could be read for the prior", training.path, len(lengths), count)
        return replace(training, rows=tuple(replace(row, duration=lengths.get(row.video)) for row in training.rows))

    def predict(self, save: Path | None, restart: bool) -> Predictions:
        run, settings = self._runner(), self._settings()
        key = short_hash(repr((settings, [(row.target.id, row.video, row.query) for row in self.dataset.rows])))[:12]
        self._journal = AnswerJournal(Path(f"{save or cache_folder() / 'evaluations' / 'run'}.{key}.unfinished"))
        if restart or not isinstance(self.model, str | None):  # nothing tells whether an object has changed since
            self._journal.discard()

        with self.progress("Grounding", "videos") as on_progress:
            predictions = collect(self.dataset, run, self._skip, on_progress, self._journal)
        if not predictions.answers:
            raise InputError("none of the videos could be read, so nothing was scored")
        predictions.settings = settings
        return predictions

    def predict_contexts(self) -> context.ContextRuns:
        runs = []
        for title, derive in (("Given contexts", context.with_context_given), ("Fragments", context.context_fragments)):
            with self.progress(title, "videos") as on_progress:
                runs.append(collect(derive(self.dataset), self._runner(), self._skip, on_progress).answers)
        return context.ContextRuns(*runs)

    def finish(self) -> None:
        """Call once the predictions are safe elsewhere."""
        if self._journal:
            self._journal.discard()

    def _runner(self) -> Callable[[dict[str, Groups]], Iterable[tuple[str, Answered | VideoError]]]:
        if self.ray is None:
            return partial(cluster.one_by_one, self._start())
        unstarted = replace(self, index=Store(self.index).folder, progress=uncounted, _journal=None)
        return partial(cluster.spread, self.ray, unstarted._start)

    def _start(self) -> Callable[[Groups], Answered]:
        return partial(answer_video, self._open, self._grounder)

    @cached_property
    def _grounder(self) -> Grounder:
        asked = self.model, self.enrich, self.options
        return loading.load_pipeline(Store(self.index), self._load_encoder, *asked, model_alone=True)

    @cached_property
    def _open(self) -> Opener:
        source = self._features(self.features, self.dataset) if self.features else self.folder
        return opening_flow_too(source.open, self._features(self.flow, self.dataset)) if self.flow else source.open

    def _features(self, folder: Path, dataset: Dataset) -> Features:
        return Features(folder, dataset.videos, self._settings()["encoder"], self.fps)

    def _settings(self) -> dict[str, Any]:
        return {
            "whenabouts": version("whenabouts"),
            "model": self._model_name or loading.DEFAULT_MODEL,
            "model_hash": loading.model_hash(self.model) if isinstance(self.model, str) else None,
            "enricher": loading.enricher_name(self.enrich),
            "prompt_frames": os.environ.get(loading.FRAMES_VARIABLE),
            **{option: (asked is True or repr(asked)) if asked else None for option, asked in self.options.items()},
            "encoder": loading.encoder_name(loading.encoder_for(self.model, self.encoder)),
            "runtime": None if self.features else loading.runtime_name(self.runtime),
            "labels": str(self.dataset.path.absolute()),
            "format": self.dataset.format,
            "task": ", ".join(sorted({row.task for row in self.dataset.rows})),
            "split": self.dataset.split,
            "videos": self.videos and str(self.videos.absolute()),
            "features": self.features and str(self.features.absolute()),
            "flow": self.flow and str(self.flow.absolute()),
            "fps": self.fps,
            "shard": self.shard,
        }

    def _load_encoder(self) -> Encoder:
        return loading.load_encoder(loading.encoder_for(self.model, self.encoder), self.runtime)

    def _skip(self, problem: VideoError) -> None:
        self._failures.append(problem)
        if len(self._failures) <= _NAMED_FAILURES:
            log.warning("%s", problem)
        elif len(self._failures) == _NAMED_FAILURES + 1:
            log.warning("more videos are missing or unreadable; the summary counts them")
