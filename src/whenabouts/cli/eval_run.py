"""The part of `eval` that runs a grounder: its videos, its progress, and what is recorded about it."""

import logging
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from whenabouts import loading
from whenabouts.cli import terminal
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.files import short_hash
from whenabouts.datasets.dataset import Dataset
from whenabouts.datasets.features import Features
from whenabouts.encoders.cache import cache_folder
from whenabouts.encoders.encoder import Encoder
from whenabouts.evaluation.journal import Journal
from whenabouts.evaluation.predictions import Predictions
from whenabouts.evaluation.running import predict
from whenabouts.evaluation.video_folder import VideoFolder
from whenabouts.library.library import Library
from whenabouts.library.store import Store

log = logging.getLogger(__name__)

_NAMED_FAILURES = 5


@dataclass
class GrounderRun:
    dataset: Dataset
    model: str | None
    videos: Path | None
    features: Path | None
    fps: float | None
    index: Path | None
    encoder: str | None
    runtime: str | None
    shard: str | None
    _failures: list[VideoError] = field(default_factory=list)
    _journal: Journal | None = None

    @cached_property
    def folder(self) -> VideoFolder:
        return VideoFolder(self.dataset, self.videos, lambda: Library(Store(self.index), self._load_encoder()))

    def predict(self, save: Path | None, restart: bool) -> Predictions:
        grounder, settings = loading.load_grounder(self.model, self._load_encoder), self._settings()
        key = short_hash(repr((settings, [(row.target.id, row.video, row.query) for row in self.dataset.rows])))[:12]
        self._journal = Journal(Path(f"{save or cache_folder() / 'evaluations' / 'run'}.{key}.unfinished"))
        if restart:
            self._journal.discard()

        source = (
            Features(self.features, self.dataset.videos, settings["encoder"], self.fps)
            if self.features
            else self.folder
        )
        with terminal.counting_progress("Grounding", "videos") as on_progress:
            predictions = predict(self.dataset, source.open, grounder, self._skip, on_progress, self._journal)
        if not predictions.answers:
            raise InputError("none of the videos could be read, so nothing was scored")
        predictions.settings = settings
        return predictions

    def finish(self) -> None:
        """Call once the predictions are safe elsewhere."""
        if self._journal:
            self._journal.discard()

    def _settings(self) -> dict[str, Any]:
        return {
            "whenabouts": version("whenabouts"),
            "model": self.model or loading.DEFAULT_MODEL,
            "model_hash": loading.model_hash(self.model),
            "encoder": loading.encoder_name(loading.encoder_for(self.model, self.encoder)),
            "runtime": None if self.features else loading.runtime_name(self.runtime),
            "labels": str(self.dataset.path.absolute()),
            "format": self.dataset.format,
            "task": ", ".join(sorted({row.task for row in self.dataset.rows})),
            "split": self.dataset.split,
            "videos": self.videos and str(self.videos.absolute()),
            "features": self.features and str(self.features.absolute()),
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
