"""Runs converted models on the CPU, or on an Intel GPU."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from whenabouts.core.errors import GpuError, ModelError, StorageError
from whenabouts.core.files import short_hash, write_atomically
from whenabouts.core.types import Floats, Pixels
from whenabouts.encoders import processor
from whenabouts.encoders.checksums import check_intact, is_intact, save_checksum, state_of
from whenabouts.encoders.devices import thread_limit
from whenabouts.encoders.manifest import TEXT_MODEL
from whenabouts.encoders.runtimes import Runtime

_QUEUED = 12  # pictures, since the decoder gives them in bursts


def frame_settings(runtime: Runtime) -> dict[str, str]:
    """One frame at a time on each core, which is faster than a batch spread over all of them."""
    return {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "INFERENCE_PRECISION_HINT": "bf16" if runtime is Runtime.BF16 else "f32",
        processor.GROUP_SIZE: "128" if runtime is Runtime.INT8 else "0",
        "ENABLE_CPU_PINNING": "NO",  # the decoder, and other processes, share these cores
    } | ({"INFERENCE_NUM_THREADS": str(threads)} if (threads := thread_limit()) else {})


def detector_settings() -> dict[str, str]:
    """One picture at a time on all the cores, since where to look next depends on what was found."""
    return frame_settings(Runtime.INT8) | {"PERFORMANCE_HINT": "LATENCY"}


def encode_in_parallel(model: Any, inputs: Iterable[np.ndarray]) -> Iterator[Floats]:
    shape = tuple(model.input().shape)
    in_flight = _QUEUED + 2 * model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
    running: deque[Any] = deque()
    for one in inputs:
        if len(running) < in_flight:
            request = model.create_infer_request()
        else:
            request = running.popleft()
            yield _result(request)
        request.start_async(one.reshape(shape))
        running.append(request)
    yield from map(_result, running)


class _Checked:
    def __init__(self, graph: Path, thorough: bool) -> None:
        self._weights = graph.with_suffix(".bin")
        check_intact(graph, self._weights, thorough=thorough)
        self._state = state_of(self._weights)

    @property
    def is_current(self) -> bool:
        """The weights are read from the file as they are used, so a write to it reaches a running program."""
        return state_of(self._weights) == self._state

    def _check_not_overwritten(self) -> None:
        before, now = self._state, state_of(self._weights)
        if before and now and now.inode == before.inode and (now.size, now.modified) != (before.size, before.modified):
            raise ModelError(f"{self._weights} was changed while it was in use; try again")


class OpenVinoText(_Checked):
    def __init__(self, folder: Path, thorough: bool) -> None:
        super().__init__(graph := folder / TEXT_MODEL, thorough)
        self._model = _compile_for_cpu(graph, {"INFERENCE_PRECISION_HINT": "f32", processor.GROUP_SIZE: "32"})

    def encode(self, ids: list[int]) -> Floats:
        return np.array(self._model(np.array([ids], dtype=np.int64))[0][0])


class OpenVinoFrames(_Checked):
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        super().__init__(graph := folder / runtime.weights.file, thorough=True)
        on_gpu = runtime is Runtime.INTEL_GPU
        self._model = _compile_for_gpu(graph) if on_gpu else _compile_for_cpu(graph, frame_settings(runtime))

    def encode(self, pictures: Iterable[Pixels]) -> Iterator[Floats]:
        yield from encode_in_parallel(self._model, pictures)
        self._check_not_overwritten()


class OpenVinoDetector(_Checked):
    def __init__(self, graph: Path) -> None:
        super().__init__(graph, thorough=True)
        self._model, self._lock = _compile_for_cpu(graph, detector_settings()), threading.Lock()

    def run(self, picture: Pixels) -> list[Floats]:
        with self._lock:
            outputs = self._model(picture[None])
        self._check_not_overwritten()
        return [one[0] for one in outputs.to_tuple()]


def check_intel_gpu() -> tuple[str, str]:
    if not (card := processor.intel_gpu()):
        raise ModelError("OpenVINO finds no Intel GPU; install its driver, or leave out --runtime")
    return card


def _compile_for_cpu(graph: Path, settings: dict[str, str]) -> Any:
    """Compiling takes longer than a search, so its result is kept, without the weights.

    OpenVINO's own cache is not used, because it is not written atomically.
    """
    core, settings = processor.core(), settings | {"CACHE_MODE": "OPTIMIZE_SIZE"}
    blob = graph.with_suffix(f".{short_hash(repr([*processor.describe(), settings]))[:12]}.blob")
    try:
        if is_intact(blob):
            return core.import_model(
                blob.read_bytes(), "CPU", settings | {"WEIGHTS_PATH": str(graph.with_suffix(".bin"))}
            )
        model = core.compile_model(graph, "CPU", settings)
        with suppress(StorageError):  # a read-only cache is only slower
            write_atomically(blob, model.export_model().getvalue())
            save_checksum(blob)
    except (RuntimeError, ValueError) as error:
        raise ModelError(f"OpenVINO cannot load {graph}; delete its folder to convert it again") from error
    return model


def _compile_for_gpu(graph: Path) -> Any:
    """Each time, since what is compiled depends on the driver."""
    device, name = check_intel_gpu()
    try:
        return processor.core().compile_model(graph, device, {"PERFORMANCE_HINT": "THROUGHPUT"})
    except RuntimeError as error:
        raise GpuError(f"OpenVINO cannot use {name}: {str(error).strip().splitlines()[-1]}") from error


def _result(request: Any) -> Floats:
    request.wait()
    return np.array(request.get_output_tensor().data[0])
