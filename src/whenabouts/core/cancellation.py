"""Stops long work in another thread, such as an export that nobody waits for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from whenabouts.core.errors import WhenaboutsError

_signal = ContextVar[Event | None]("cancelled", default=None)


class CancelledError(WhenaboutsError):
    pass


@contextmanager
def cancelled_by(signal: Event) -> Iterator[None]:
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def raise_if_cancelled() -> None:
    if (signal := _signal.get()) and signal.is_set():
        raise CancelledError("it was cancelled")
