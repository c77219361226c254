"""Loads the pretrained parts of a network. On the meta device, only their configs are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from transformers import AutoConfig, AutoTokenizer

from whenabouts.core.errors import ModelError
from whenabouts.encoders.originals import fetch, fetch_settings
from whenabouts.encoders.pytorch.quiet import quietly


def load_config(name: str) -> Any:
    with _reading(name):
        return AutoConfig.from_pretrained(fetch_settings(name), trust_remote_code=False)


def load_tokenizer(name: str) -> Any:
    with _reading(name):
        return AutoTokenizer.from_pretrained(fetch_settings(name), trust_remote_code=False)


def load_image_processor(name: str, **settings: Any) -> Any:
    # The default back end, and AutoProcessor, need torchvision.
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    with _reading(name):
        return AutoImageProcessor.from_pretrained(
            fetch_settings(name), backend="pil", trust_remote_code=False, **settings
        )


def load_model(
    kind: Any, name: str, config: Any, dtype: torch.dtype, prefix: str = "", unused: str | None = None
) -> Any:
    """`prefix` is where this part's weights are in a larger model's. Weights under `unused` may be missing."""
    with _reading(name):
        if _is_meta():
            return kind.from_config(config) if hasattr(kind, "from_config") else kind(config)
        model, report = kind.from_pretrained(
            fetch(name),
            config=config,
            dtype=dtype,
            use_safetensors=True,
            output_loading_info=True,
            **({"key_mapping": {rf"^{prefix}\.": ""}} if prefix else {}),
        )
    if missing := [key for key in report["missing_keys"] if key.partition(".")[0] != unused]:
        raise ModelError(f"the weights of {name} are incomplete: {min(missing)} is missing")
    return model


def load_tensor(name: str, key: str, shape: tuple[int, ...]) -> torch.Tensor:
    if _is_meta():
        return torch.empty(shape)
    for file in sorted(Path(fetch(name)).glob("model*.safetensors")):
        with _reading(name), safe_open(file, "pt") as tensors:
            if key in tensors.keys():  # noqa: SIM118 (it is no mapping)
                tensor: torch.Tensor = tensors.get_tensor(key)
                return tensor.float().reshape(shape)
    raise ModelError(f"the weights of {name} are incomplete: {key} is missing")


def _is_meta() -> bool:
    return torch.get_default_device().type == "meta"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot use the model {name}: {cause}") from error
