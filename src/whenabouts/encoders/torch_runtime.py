"""Runs the frame tower in PyTorch: on CUDA, on Apple GPUs, and in fp32 on any CPU."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from transformers.utils import logging as transformers_logging

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Floats, Pixels
from whenabouts.encoders.towers import FrameTower, load_model


def has_device(device: str) -> bool:
    return bool(torch.get_device_module(device).is_available())


class TorchFrames:
    is_current = True  # its weights were checked when they were loaded

    def __init__(self, source: Path, device: str) -> None:
        if not has_device(device):
            raise ModelError(f"PyTorch finds no {device} device; leave out --runtime to use what is there")
        transformers_logging.disable_progress_bar()
        model = load_model(source)
        del model.text_model  # most of SigLIP 2's weights, and not needed here
        self._device = device
        self._batch = 8 if device == "cpu" else 32
        self._tower = FrameTower(model.float() if device == "cpu" else model.half(), source).to(device)

    def encode(self, pictures: Iterable[Pixels]) -> Iterator[Floats]:
        """Each batch runs in a thread while the next is decoded."""
        pictures = iter(pictures)
        with ThreadPoolExecutor(1) as worker:
            running = None
            while batch := list(islice(pictures, self._batch)):
                finished, running = running, worker.submit(self._encode_batch, batch)
                if finished:
                    yield from finished.result()
            if running:
                yield from running.result()

    @torch.inference_mode()
    def _encode_batch(self, batch: list[Pixels]) -> Floats:
        try:
            vectors = self._tower(torch.from_numpy(np.stack(batch)).to(self._device))
        except torch.OutOfMemoryError as error:
            raise ModelError("the GPU is out of memory; free some, or use --runtime int8") from error
        return np.asarray(vectors.float().cpu().numpy())
