"""Spreads work on videos over a Ray cluster whose machines share storage."""

import logging
import os
import re
import socket
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.extras import require_extra

T = TypeVar("T")
R = TypeVar("R")

_CORES = 2  # for each worker: one decodes while the other encodes
_RETRIES = 2  # a video that crashes the decoder must not be tried for ever
_CONNECT_SECONDS = 5
# Not the cache, which is each machine's own, and no key, since Ray does not encrypt what it sends.
_SETTINGS = (
    "ENCODER",
    "RUNTIME",
    "DEVICE",
    "DECODING",
    "PROMPT_FRAMES",
    "SENTENCE_MODEL",
    "SOUND_MODEL",
    "SERVER_TIMEOUT",
)


def one_by_one(work: Callable[[T], R], jobs: Mapping[str, T]) -> Iterator[tuple[str, R | VideoError]]:
    """What `spread` gives, from this process."""
    for name, job in jobs.items():
        try:
            yield name, work(job)
        except VideoError as error:
            yield name, error


def check_address(address: str) -> None:
    """At once: Ray itself would try for minutes."""
    require_extra("ray", "--ray")
    if address == "auto":
        return
    if not (parts := re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address)) or int(parts[2]) > 65535:
        raise InputError(f"--ray takes the head node's HOST:PORT, or auto; not {address!r}")
    try:
        socket.create_connection((parts[1], int(parts[2])), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"no Ray cluster answers at {address}: {getattr(error, 'strerror', None) or error}") from error


def spread(
    address: str, start: Callable[[], Callable[[T], R]], jobs: Mapping[str, T]
) -> Iterator[tuple[str, R | VideoError]]:
    """Each video's name and result, as they come. Each worker calls `start` once, for the function that does a job."""
    if not jobs:
        return
    ray, names = _connect(address), list(jobs)
    try:
        rows = [{"at": at, "job": ray.cloudpickle.dumps(job)} for at, job in enumerate(jobs.values())]
        settings = {name: value for one in _SETTINGS if (value := os.environ.get(name := f"WHENABOUTS_{one}"))}
        needs, room = _worker_size(ray)
        size = min(room, len(rows))
        # One job at a time, so that a crash counts against no other video.
        pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=size, max_size=size, max_tasks_in_flight_per_actor=1)
        results = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker, fn_constructor_args=(start, Path.cwd(), settings), compute=pool, max_task_retries=_RETRIES, **needs
        )
        lost = dict(enumerate(names))
        for row in results.iter_rows():
            result = ray.cloudpickle.loads(row["result"])
            if isinstance(result, Exception) and not isinstance(result, VideoError):
                raise result
            yield lost.pop(row["at"]), result
        for name in lost.values():
            yield name, VideoError(f"{name}: its worker died {_RETRIES + 1} times")
    finally:
        ray.shutdown()


class _Worker:
    def __init__(self, start: Callable[[], Callable[[Any], Any]], folder: Path, settings: dict[str, str]) -> None:
        os.environ.update(settings)
        self._start, self._folder = cache(start), folder

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        from ray import cloudpickle

        try:
            if not self._folder.is_dir():
                raise InputError(f"{socket.gethostname()} has no {self._folder}; run this in a shared folder")
            os.chdir(self._folder)
            result = self._start()(cloudpickle.loads(row["job"]))
        except Exception as error:  # Ray would fail the task, and lose the message
            result = error
        return {"at": row["at"], "result": cloudpickle.dumps(result)}


def _connect(address: str) -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray.data

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError) as error:
        raise InputError(f"cannot join the Ray cluster at {address}: {' '.join(str(error).split())}") from error
    for handler in logging.getLogger("ray.data").handlers:
        if isinstance(handler, logging.StreamHandler) and handler.stream in (sys.stdout, sys.stderr):
            handler.setLevel(logging.CRITICAL)  # Ray's own log file keeps the rest
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars, context.print_on_execution_start, context.max_errored_blocks = False, False, -1
    return ray


def _worker_size(ray: Any) -> tuple[dict[str, int], int]:
    """What a worker takes, and how many fit now."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    cores = int(min([_CORES, *(node["CPU"] for node in nodes)]))
    if gpus := sum(int(min(node.get("GPU", 0), node["CPU"] // cores)) for node in nodes):
        return {"num_cpus": cores, "num_gpus": 1}, gpus
    return {"num_cpus": cores}, max(sum(int(node["CPU"] // cores) for node in nodes), 1)
