"""Sends a run's figures to the trackers that its recipe names."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

from whenabouts.core.errors import InputError
from whenabouts.research.training.run_folder import LOGS

_PROJECT = "whenabouts"


def check_trackers(names: Sequence[str]) -> None:
    for name in names:
        if name not in LOGGER_TYPE_TO_CLASS:
            raise InputError(f"training.trackers: unknown {name!r}; choose from {', '.join(LOGGER_TYPE_TO_CLASS)}")
        if name not in map(str, get_available_trackers()):
            raise InputError(f"training.trackers: {name} is not installed")


@contextmanager
def tracking(names: Sequence[str], folder: Path, steps_taken: int) -> Iterator[list[Any]]:
    with ExitStack() as finishing:
        trackers = []
        for name in names:
            kind = LOGGER_TYPE_TO_CLASS[name]
            if name == "tensorboard":  # what was logged after the state that is resumed is dropped
                tracker = kind(LOGS, folder, purge_step=steps_taken + bool(steps_taken))
            else:
                tracker = kind(_PROJECT, folder / LOGS) if kind.requires_logging_directory else kind(_PROJECT)
            tracker.start()
            finishing.callback(tracker.finish)
            trackers.append(tracker)
        yield trackers
