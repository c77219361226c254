"""The frozen frame encoders. They are no part of the network that is trained and saved."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from transformers import AutoModel, Blip2VisionModel, CLIPVisionModel, ImageProcessingMixin, SiglipVisionModel

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Pixels
from whenabouts.encoders.originals import fetch, identify
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.pretrained import load_config, load_model

_PATCH_MODELS = {"blip-2": Blip2VisionModel, "clip": CLIPVisionModel, "siglip": SiglipVisionModel}
_CONNECTOR_MODELS = ("smolvlm", "idefics3")
_BATCH = 32


class Tower:
    """Its weights are loaded only when a frame is not in the cache."""

    def __init__(self, settings: EdVtgSettings, compute: Compute) -> None:
        self._compute, self._has_connector = compute, settings.video.front_end == "connector"
        self._name = settings.language_model if self._has_connector else settings.video.encoder
        self._config = load_config(self._name)
        kinds = _CONNECTOR_MODELS if self._has_connector else tuple(_PATCH_MODELS)
        if self._config.model_type not in kinds:
            raise ModelError(
                f"{self._name} is a {self._config.model_type} model, and the {settings.video.front_end} front end"
                f" takes {', '.join(kinds)}"
            )
        vision = self._config.vision_config
        self.side: int = settings.video.side if self._has_connector else vision.image_size
        self.width: int = (self._config.text_config if self._has_connector else vision).hidden_size
        self._grid = math.isqrt(settings.video.tokens_per_frame) if self._has_connector else None
        if self._has_connector and self.side % (step := vision.patch_size * self._config.scale_factor):
            raise ModelError(f"{self._name} needs a side that is a multiple of {step}, not {self.side}")

    @cached_property
    def id(self) -> str:
        return f"{identify(fetch(self._name))}-{self.side}-{self._grid or 0}"

    @torch.no_grad()
    def encode(self, pictures: Sequence[Pixels]) -> Tensor:
        """(pictures, patches, width) in fp16, on the CPU."""
        squares = [Image.fromarray(one).resize((self.side, self.side), Image.Resampling.BICUBIC) for one in pictures]
        batches = torch.from_numpy(np.array(squares)).split(_BATCH)
        with torch.autocast(self._compute.device.type, enabled=False):
            return torch.cat([self._encode(batch.to(self._compute.device)).half().cpu() for batch in batches])

    def _encode(self, pixels: Tensor) -> Tensor:
        mean, std = self._statistics
        values = ((pixels / 255 - mean) / std).permute(0, 3, 1, 2).to(self._compute.dtype)
        patches: Tensor = self._parts["vision"](pixel_values=values).last_hidden_state
        if self._grid is None:
            # BLIP-2 ends in a layer norm, which its Q-Former expects. CLIP's patches have had none.
            return nn.functional.layer_norm(patches, (self.width,)) if self._config.model_type == "clip" else patches
        tokens = self._parts["connector"](patches).float().mT
        square = tokens.unflatten(2, (math.isqrt(tokens.shape[2]), -1))
        return nn.functional.adaptive_avg_pool2d(square, self._grid).flatten(2).mT

    @cached_property
    def _statistics(self) -> tuple[Tensor, Tensor]:
        try:
            settings, _ = ImageProcessingMixin.get_image_processor_dict(fetch(self._name))
            mean, std = (
                torch.tensor(settings[key], device=self._compute.device) for key in ("image_mean", "image_std")
            )
        except (OSError, KeyError) as error:
            raise ModelError(f"{self._name} has no preprocessor_config.json with an image mean and std") from error
        return mean, std

    @cached_property
    def _parts(self) -> Any:
        kind, dtype = self._config.model_type, self._compute.dtype
        if self._has_connector:
            self._config.text_config.num_hidden_layers = 1  # the language half is not needed here
            model = load_model(AutoModel, self._name, self._config, dtype)
            parts = {"vision": model.vision_model, "connector": model.connector}
        else:
            prefix = "vision_model" if kind == "blip-2" else ""
            parts = {"vision": load_model(_PATCH_MODELS[kind], self._name, self._config.vision_config, dtype, prefix)}
        return nn.ModuleDict(parts).to(self._compute.device).eval()
