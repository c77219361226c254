"""Runs the frame tower in PyTorch: on CUDA, on Apple GPUs, and in fp32 on any CPU."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from whenabouts.core.errors import GpuError, ModelError
from whenabouts.core.types import Floats, Pixels
from whenabouts.encoders.compute import check_card, gpu_error, has_device
from whenabouts.encoders.pretrained import quietly
from whenabouts.encoders.towers import FrameTower, load_model


class TorchFrames:
    is_current = True  # its weights were checked when they were loaded

    def __init__(self, source: Path, device: str, side: int) -> None:
        """A GPU is tried with pictures of that side, and raises `GpuError` if it will not do."""
        if not has_device(device):
            raise ModelError(f"PyTorch finds no {device} device; leave out --runtime to use what is there")
        if device == "cuda":
            check_card()
        with quietly():
            model = load_model(source)
        del model.text_model  # most of SigLIP 2's weights, and not needed here
        self._batch = 8 if device == "cpu" else 32
        self._tower = FrameTower(model.float() if device == "cpu" else model.half(), source)
        self._device = torch.device(device)
        if device != "cpu":
            try:
                # With its number, since the card that was chosen holds only for this thread.
                self._device = torch.empty(0, device=device).device
                self._tower.to(self._device)
                self._encode_batch([np.zeros((side, side, 3), np.uint8)] * self._batch)
            except RuntimeError as error:
                raise gpu_error(error) from error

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
            raise GpuError("the GPU is out of memory") from error
        return np.asarray(vectors.float().cpu().numpy())
