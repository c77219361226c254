"""Scores each half second of a file's sound for each of YAMNet's classes."""

import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Floats
from whenabouts.encoders import processor
from whenabouts.encoders.devices import thread_limit
from whenabouts.encoders.openvino_runtime import encode_in_parallel
from whenabouts.media.audio.mixing import read_channels
from whenabouts.sources.sounds.sound_file import STEP_SECONDS, Sounds, as_levels

_RATE, _WINDOW = 16_000, 15_600  # the model's
_STEP = round(STEP_SECONDS * _RATE)
_BLOCK = 60 * _STEP
_LEAD = (_WINDOW - _STEP) // 2  # so that a window's middle is its step's
_SILENCE = 10 ** (-70 / 20)  # root mean square
_ALIKE = 0.5  # the correlation of two channels that hear the same place


class Tagger:
    def __init__(self, file: Path) -> None:
        settings = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "THROUGHPUT", "ENABLE_CPU_PINNING": "NO"}
        settings |= {"INFERENCE_NUM_THREADS": str(threads)} if (threads := thread_limit()) else {}
        try:
            with zipfile.ZipFile(file) as archive:  # a TensorFlow Lite file with metadata is one too
                self.classes = tuple(archive.read(archive.namelist()[0]).decode().splitlines())
            self._model = processor.core().compile_model(file, "CPU", settings)
            shapes = list(self._model.input().shape), self._model.output().shape[-1]
        except (OSError, RuntimeError, ValueError, IndexError, zipfile.BadZipFile) as error:
            raise ModelError(f"{file} is not YAMNet as a .tflite file with its class names") from error
        if shapes != ([_WINDOW], len(self.classes)):
            raise ModelError(f"{file} is not like YAMNet: it must take {_WINDOW} samples, and name each of its scores")

    def tag(self, path: Path, report: Callable[[float], None]) -> Sounds:
        parts = []
        for number, block in enumerate(_overlapping_blocks(path)):
            report(number * _BLOCK / _RATE)
            parts.append(Sounds.of(self._levels(block), self.classes))
        return Sounds.joined(parts)

    def _levels(self, block: Floats) -> NDArray[np.uint8]:
        """(steps, classes) the highest in any stream or channel."""
        scores = np.zeros(((block.shape[1] - _WINDOW) // _STEP + 1, len(self.classes)), np.float32)
        for samples in _distinct_sounds(block):
            windows = np.lib.stride_tricks.sliding_window_view(samples, _WINDOW)[::_STEP]
            audible = np.flatnonzero(windows.std(axis=1) > _SILENCE)
            for at, found in zip(audible, encode_in_parallel(self._model, windows[audible]), strict=True):
                scores[at] = np.maximum(scores[at], found)
        return as_levels(scores)


load_tagger = lru_cache(maxsize=1)(Tagger)


def _overlapping_blocks(path: Path) -> Iterator[Floats]:
    """(channels, samples) each with whole windows, and together with one for each step."""
    held = None
    for block in read_channels(path, _RATE, _BLOCK, None):
        if held is None or len(held) != len(block):  # a stream may end before the others
            held = np.zeros((len(block), _LEAD if held is None else held.shape[1]), np.float32)
        held = np.hstack([held, block])
        if (steps := (held.shape[1] - _WINDOW) // _STEP + 1) > 0:
            yield held
            held = held[:, steps * _STEP :]
    if held is not None and held.shape[1] > _LEAD:
        yield np.pad(held, ((0, 0), (0, _WINDOW + (held.shape[1] - _LEAD - 1) // _STEP * _STEP - held.shape[1])))


def _distinct_sounds(block: Floats) -> list[Floats]:
    """Channels that are alike are heard together, and the others apart, so that a loud one hides nothing."""
    groups: list[list[Floats]] = []
    for channel in block[block.std(axis=1) > 0]:
        likeness = [np.corrcoef(channel, group[0])[0, 1] for group in groups]
        if likeness and abs(likeness[at := int(np.abs(likeness).argmax())]) > _ALIKE:
            groups[at].append(channel * np.sign(likeness[at]))  # a miswired channel would cancel the other
        else:
            groups.append([channel])
    return [np.mean(group, axis=0, dtype=np.float32).clip(-1, 1) for group in groups]
