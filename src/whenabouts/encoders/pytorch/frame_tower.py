"""Runs the frame tower in PyTorch, on an NVIDIA or Apple GPU."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import load_file

from whenabouts.core.errors import GpuError, ModelError
from whenabouts.core.types import Floats, Pixels
from whenabouts.encoders.checksums import check_intact
from whenabouts.encoders.manifest import FrameWeights
from whenabouts.encoders.model_settings import read_settings
from whenabouts.encoders.pytorch.cards import check_card, gpu_error, has_device
from whenabouts.encoders.pytorch.quiet import quietly

_BATCH = 32
_CLASSES = {"clip": "CLIPVisionModelWithProjection", "siglip": "SiglipVisionModel", "siglip2": "Siglip2VisionModel"}


class FrameTower(torch.nn.Module):
    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, folder: Path) -> None:
        super().__init__()
        weights = folder / FrameWeights.TORCH.file
        check_intact(weights, weights.with_suffix(".json"))
        settings = read_settings(weights.with_suffix(".json"))
        self.kind = settings["model_type"]
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(settings.pop(f"image_{name}")))
        with quietly():
            config = transformers.AutoConfig.for_model(**settings)
            if self.kind == "clip":
                config.vision_config.projection_dim = config.projection_dim
            self.model = getattr(transformers, _CLASSES[self.kind]).from_pretrained(
                None, config=config.vision_config, state_dict=load_file(weights), dtype=torch.float16
            )

    def forward(self, pixels: torch.Tensor) -> Any:
        # pixels: (batch, side, side, 3) uint8
        values = ((pixels.float() - self.mean) / self.std).to(self.model.dtype)
        if self.kind != "siglip2":
            output = self.model(pixel_values=values.permute(0, 3, 1, 2))
            return output.image_embeds if self.kind == "clip" else output.pooler_output
        batch, patch = len(pixels), self.model.config.patch_size  # NaFlex takes a list of patches
        grid = pixels.shape[1] // patch
        return self.model(
            pixel_values=values.reshape(batch, grid, patch, grid, patch, 3).transpose(2, 3).reshape(batch, grid**2, -1),
            pixel_attention_mask=torch.ones(batch, grid**2, dtype=torch.long, device=pixels.device),
            spatial_shapes=torch.tensor([[grid, grid]] * batch),
        ).pooler_output


def check_device(device: str) -> None:
    if not has_device(device):
        raise ModelError(f"PyTorch finds no {device} device; leave out --runtime to use what is there")
    if device == "cuda":
        check_card()


class TorchFrames:
    is_current = True  # its weights were checked when they were loaded

    def __init__(self, folder: Path, device: str, side: int) -> None:
        """The GPU is tried with pictures of that side, and raises `GpuError` if it will not do."""
        self._tower = FrameTower(folder)
        try:
            # With its number, since the card that was chosen holds only for this thread.
            self._device = torch.empty(0, device=device).device
            self._tower.to(self._device)
            self._encode_batch([np.zeros((side, side, 3), np.uint8)] * _BATCH)
        except RuntimeError as error:
            raise gpu_error(error) from error

    def encode(self, pictures: Iterable[Pixels]) -> Iterator[Floats]:
        """Each batch runs in a thread while the next is decoded."""
        pictures = iter(pictures)
        with ThreadPoolExecutor(1) as worker:
            running = None
            while batch := list(islice(pictures, _BATCH)):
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
