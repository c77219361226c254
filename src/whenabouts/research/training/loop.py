"""The loop: step, log, validate, keep the best, and save the state to resume from."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from math import inf
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator

from whenabouts.research.models.checkpoint import CheckpointConfig
from whenabouts.research.models.trainable import LOSS, Trainable
from whenabouts.research.training.optimiser import Schedule
from whenabouts.research.training.recipe import TrainingSettings
from whenabouts.research.training.run_folder import RunFolder, RunState
from whenabouts.research.training.step import TrainingStep
from whenabouts.research.training.stream import Stream
from whenabouts.research.training.trackers import tracking

log = logging.getLogger(__name__)

_QUIET_SECONDS = 30


class Loop:
    def __init__(
        self,
        model: Trainable,
        config: CheckpointConfig,
        settings: TrainingSettings,
        accelerator: Accelerator,
        folder: RunFolder,
        validate: Callable[[], float | None],
    ) -> None:
        """`validate` scores the present weights. Where it gives None, the latest are kept."""
        self._network, self._config, self._settings = model.network, config, settings
        self._accelerator, self._folder, self._validate = accelerator, folder, validate
        self._stepper = TrainingStep(model, settings, accelerator)
        self._trackers: list[Any] = []
        self._untold: list[dict[str, float]] = []  # each step's figures, since a loss was last told
        self._told_at = -inf

    def run(self, stream: Stream, state: RunState, on_progress: Callable[[int, int], None]) -> None:
        """Goes on from `state`, and keeps it up to date."""
        settings, accelerator = self._settings, self._accelerator
        schedule = Schedule.of(settings, stream.epoch_length)
        validated = {-(-schedule.steps * part // settings.validations) for part in range(1, settings.validations + 1)}
        first, stop = state.step * settings.batch + accelerator.process_index, schedule.steps * settings.batch
        examples = stream.examples(range(first, stop, accelerator.num_processes), settings.workers)
        trackers = tracking(settings.trackers * accelerator.is_main_process, self._folder.path, state.step)
        with trackers as self._trackers, closing(examples):  # type: ignore[type-var]
            self._begin(state, schedule)
            saved_at = time.monotonic()
            while state.step < schedule.steps:
                on_progress(state.step, schedule.steps)
                torch.manual_seed(settings.seed + state.step)  # for a user's decoder that has dropout
                rate = schedule.rate(state.step)
                share = list(islice(examples, settings.batch // accelerator.num_processes))
                figures = self._stepper.step(share, rate)
                state.step += 1
                self._log("train", figures | {"rate": rate}, state.step)
                self._tell(figures, state.step, schedule.steps)
                if state.step in validated:
                    self._keep_if_best(state, schedule)
                if self._all_agree(time.monotonic() - saved_at >= 60 * settings.save_minutes):
                    self.save(state)
                    saved_at = time.monotonic()

    def save(self, state: RunState) -> None:
        state.scaler = self._accelerator.scaler.state_dict() if self._accelerator.scaler else None
        self._folder.save(self._network, self._stepper.optimiser, state)

    def _begin(self, state: RunState, schedule: Schedule) -> None:
        if not state.step:
            self._keep_if_best(state, schedule)  # so that training never leaves a worse model than it found
            return
        log.info("Resuming after step %d of %d; --restart begins anew.", state.step, schedule.steps)
        self._folder.restore(self._network, self._stepper.optimiser)
        if self._accelerator.scaler and state.scaler:
            self._accelerator.scaler.load_state_dict(state.scaler)

    def _keep_if_best(self, state: RunState, schedule: Schedule) -> None:
        score = self._validate()
        if score is not None:
            self._log("held_out", {"mIoU": score}, state.step)
            log.info("Step %d of %d: held-out mIoU %.1f", state.step, schedule.steps, score)
        least_gain = 0 if state.best_step else self._settings.min_gain
        if score is None or state.best_score is None or score >= state.best_score + least_gain:
            state.best_step, state.best_score = state.step, score
            self._folder.keep(self._network, self._config)

    def _all_agree(self, is_due: bool) -> bool:
        """The processes' clocks differ, and all must save at once."""
        if self._accelerator.num_processes == 1:
            return is_due
        return bool(self._accelerator.gather(torch.tensor([float(is_due)], device=self._accelerator.device)).any())

    def _log(self, section: str, figures: dict[str, float], step: int) -> None:
        for tracker in self._trackers:
            tracker.log({f"{section}/{name}": value for name, value in figures.items()}, step=step)

    def _tell(self, figures: dict[str, float], step: int, steps: int) -> None:
        """After the first step, the last, and now and then. Each figure is its mean since the line before."""
        self._untold.append(figures)
        if step < steps and time.monotonic() - self._told_at < _QUIET_SECONDS:
            return
        names = dict.fromkeys(name for one in self._untold for name in one)
        means = {name: fmean(one[name] for one in self._untold if name in one) for name in names}
        loss = means.pop(LOSS)
        parts = ", ".join(f"{name} {value:.3f}" for name, value in means.items())
        log.info("Step %d of %d: loss %.3f%s", step, steps, loss, f" ({parts})" * bool(parts))
        self._untold, self._told_at = [], time.monotonic()
