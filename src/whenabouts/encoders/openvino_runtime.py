"""Runs converted models on the CPU, or on an Intel GPU."""

import functools
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from whenabouts.core.errors import GpuError, ModelError
from whenabouts.core.files import short_hash, write_atomically
from whenabouts.core.types import Floats, Pixels
from whenabouts.encoders.checksums import FileState, check_intact, is_intact, save_checksum, state_of
from whenabouts.encoders.manifest import FRAME_MODELS, TEXT_MODELS

_GROUP_SIZE = "DYNAMIC_QUANTIZATION_GROUP_SIZE"
_QUEUED = 12  # pictures, since the decoder gives them in bursts


@functools.cache
def _core() -> Any:
    return ov.Core()


@functools.cache  # OpenVINO reads weights from this memory for as long as the model lives
def _mapped(blob: Path, state: FileState | None) -> Any:
    return ov.Tensor(np.memmap(blob, mode="c"), shared_memory=True)


def compile_onnx(file: str) -> Any:
    """A small model, in full precision."""
    return _core().compile_model(file, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})


def cpu_capabilities() -> list[str]:
    return list(_core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"))


def describe_cpu() -> list[Any]:
    return [ov.__version__, _core().get_property("CPU", "FULL_DEVICE_NAME"), cpu_capabilities()]


def intel_gpu() -> tuple[str, str] | None:
    """OpenVINO's name for it, and its own. OpenVINO also lists other makers' cards, which it runs badly."""
    with suppress(RuntimeError):
        devices = [device for device in _core().available_devices if device.startswith("GPU")]
        names = {device: _core().get_property(device, "FULL_DEVICE_NAME") for device in devices}
        return next(((device, name) for device, name in names.items() if "Intel" in name), None)
    return None


@functools.cache
def quantises_activations() -> bool:
    """OpenVINO does so only with VNNI, which it does not list. So see whether asking for it changes a result."""
    ops, rng = ov.opset13, np.random.default_rng(0)
    tokens = ops.parameter([1, 16, 256], np.float32)
    codes = ops.convert(ops.constant(rng.integers(0, 256, (64, 256), dtype=np.uint8)), "f32")
    centred = ops.subtract(codes, ops.convert(ops.constant(rng.integers(120, 136, (64, 1), dtype=np.uint8)), "f32"))
    weights = ops.multiply(centred, ops.constant(rng.random((64, 1), dtype=np.float32)))
    layer = ov.Model([ops.matmul(tokens, weights, False, True)], [tokens])
    given = rng.standard_normal((1, 16, 256), dtype=np.float32)
    plain, quantised = (
        _core().compile_model(layer, "CPU", {"INFERENCE_PRECISION_HINT": "f32", _GROUP_SIZE: size})(given)[0]
        for size in ("0", "128")
    )
    return not np.array_equal(plain, quantised)


class _Compiled:
    """A model compiled for this CPU, or mapped as it was compiled before: compiling takes longer than a search.

    OpenVINO's own cache is not used, because it is not written atomically.
    """

    def __init__(self, model: Path, settings: dict[str, str], thorough: bool) -> None:
        core = _core()
        machine = [*describe_cpu(), settings]
        self._blob = model.with_suffix(f".{short_hash(repr(machine))[:12]}.blob")
        try:
            if not is_intact(self._blob, thorough):
                check_intact(model, model.with_suffix(".bin"))
                write_atomically(self._blob, core.compile_model(model, "CPU", settings).export_model().getvalue())
                save_checksum(self._blob)
            self._state = state_of(self._blob)
            self._model = core.import_model(_mapped(self._blob, self._state), "CPU", settings)
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"OpenVINO cannot load {model}; delete its folder to convert it again") from error

    @property
    def is_current(self) -> bool:
        """The weights are read from the file as they are used, so a write to it reaches a running program."""
        return state_of(self._blob) == self._state

    def _check_not_overwritten(self) -> None:
        before, now = self._state, state_of(self._blob)
        if before and now and now.inode == before.inode and (now.size, now.modified) != (before.size, before.modified):
            raise ModelError(f"{self._blob} was changed while it was in use; try again")


class OpenVinoText(_Compiled):
    def __init__(self, folder: Path, thorough: bool) -> None:
        settings = {"INFERENCE_PRECISION_HINT": "f32", _GROUP_SIZE: "32"}
        kind = "rotated" if (folder / TEXT_MODELS["rotated"]).exists() and not quantises_activations() else "int8"
        super().__init__(folder / TEXT_MODELS[kind], settings, thorough)

    def encode(self, ids: list[int]) -> Floats:
        return np.array(self._model(np.array([ids], dtype=np.int64))[0][0])


class OpenVinoFrames(_Compiled):
    """One frame at a time on each core, which is faster than a batch spread over all of them."""

    def __init__(self, folder: Path, precision: str) -> None:
        if precision == "intel-gpu":
            self._compile_for_gpu(folder / FRAME_MODELS["bf16"])
        else:
            self._compile_for_cpu(folder, precision)
        self._in_flight = _QUEUED + 2 * self._model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")

    def _compile_for_gpu(self, model: Path) -> None:
        """Each time, since what is compiled depends on the driver."""
        if not (card := intel_gpu()):
            raise ModelError("OpenVINO finds no Intel GPU; install its driver, or leave out --runtime")
        check_intact(model, weights := model.with_suffix(".bin"))
        self._blob, self._state = weights, state_of(weights)
        try:
            self._model = _core().compile_model(model, card[0], {"PERFORMANCE_HINT": "THROUGHPUT"})
        except RuntimeError as error:
            raise GpuError(f"OpenVINO cannot use {card[1]}: {str(error).strip().splitlines()[-1]}") from error

    def _compile_for_cpu(self, folder: Path, precision: str) -> None:
        settings = {
            "PERFORMANCE_HINT": "THROUGHPUT",
            "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
            _GROUP_SIZE: "128",
            "ENABLE_CPU_PINNING": "NO",  # the decoder, and other processes, share these cores
        }
        if re.fullmatch(r"[1-9]\d*", threads := os.environ.get("OMP_NUM_THREADS", "")):  # Ray sets it for a worker
            settings["INFERENCE_NUM_THREADS"] = threads
        kind = "rotated" if precision == "int8" and not quantises_activations() else precision
        super().__init__(folder / FRAME_MODELS[kind], settings, thorough=True)

    def encode(self, pictures: Iterable[Pixels]) -> Iterator[Floats]:
        running: deque[Any] = deque()
        for picture in pictures:
            if len(running) < self._in_flight:
                request = self._model.create_infer_request()
            else:
                request = running.popleft()
                yield _result(request)
            request.start_async(picture[None])
            running.append(request)
        yield from map(_result, running)
        self._check_not_overwritten()


def _result(request: Any) -> Floats:
    request.wait()
    return np.array(request.get_output_tensor().data[0])
