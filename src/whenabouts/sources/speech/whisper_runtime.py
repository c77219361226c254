"""Opens a converted Whisper in faster-whisper, on an NVIDIA card if that works."""

import ctypes
import logging
import threading
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import psutil
from faster_whisper import WhisperModel

from whenabouts.core.errors import ModelError
from whenabouts.core.extras import install_line
from whenabouts.encoders.cache import tell_once
from whenabouts.encoders.converted_models import converted, repair_all
from whenabouts.encoders.devices import may_use_gpu, thread_limit
from whenabouts.encoders.manifest import Role

log = logging.getLogger(__name__)

_MOST_WORKERS = 4


class _TakingTurns(WhisperModel):  # type: ignore[misc]
    """Encoding takes a third of the time and most of the memory, so at most half of the workers do it at once."""

    def __init__(self, folder: str, cores: int) -> None:
        workers = min(cores, _MOST_WORKERS)
        super().__init__(folder, "cpu", compute_type="int8", cpu_threads=cores // workers, num_workers=workers)
        self._turns = threading.Semaphore(max(workers // 2, 1))

    def encode(self, features: Any) -> Any:
        with self._turns:
            return super().encode(features)


def checked_whisper(name: str) -> Path:
    repair_all(name, folder := converted(name, Role.WHISPER))
    return folder


def open_whisper(name: str) -> WhisperModel:
    """On the CPU each worker decodes a window of its own, which is faster than a shared batch."""
    folder = str(checked_whisper(name))
    ctranslate2.set_random_seed(0)
    has_card = may_use_gpu() and ctranslate2.get_cuda_device_count()
    if has_card and not _load_cublas():
        tell_once(f"This computer's NVIDIA card may transcribe much faster. To use it, run: {install_line('gpu')}")
    elif has_card:
        try:
            model = WhisperModel(folder, "cuda", compute_type="auto", num_workers=2)
            model.encode(np.zeros((model.model.n_mels, model.feature_extractor.nb_max_frames), np.float32))
            return model
        except (RuntimeError, ValueError) as error:
            log.warning("%s runs on the CPU, because the GPU failed: %s", name, error)
    try:
        return _TakingTurns(folder, thread_limit() or psutil.cpu_count(logical=False) or 1)
    except (RuntimeError, ValueError) as error:
        raise ModelError(f"cannot use the model {name}: {error}") from error


def _load_cublas() -> bool:
    """CTranslate2 asks for it by name, which finds the copy from the extra `gpu` only once that is loaded."""
    with suppress(PackageNotFoundError, OSError):
        found = [
            one for one in files("nvidia-cublas-cu12") or () if one.match("*cublas*.so.12") or one.match("cublas*.dll")
        ]
        for library in sorted(found, key=lambda one: "Lt" not in one.name):  # the other needs that one
            ctypes.CDLL(str(library.locate()))
        return bool(found)
    return False
