"""The paper's starting point: Video-LLaMA's published weights for the video Q-Former, its positions and the linear map.

The file is a `torch.save` of {"model": the weights that its training changed, "optimizer": ..., "config": ...}. Its
image Q-Former was frozen, so that is in the file only where someone has trained it further.
"""

import pickle
import re
from pathlib import Path

import torch
from torch import Tensor

from whenabouts.core.errors import ModelError
from whenabouts.encoders.originals import fetch_file
from whenabouts.research.models.edvtg.front_ends import QFormers

# Each is applied in turn, to turn its name for a weight into ours.
_RENAMED = (
    (r"^video_Qformer\.bert\.", "video.model."),
    (r"^video_query_tokens$", "video.queries"),
    (r"^Qformer\.bert\.", "image.model."),
    (r"^query_tokens$", "image.queries"),
    (r"^video_frame_position_embedding\.weight$", "places"),
    (r"^llama_proj\.", "to_language."),
    (r"\.embeddings\.LayerNorm\.", ".layernorm."),
    (r"attention\.self\.", "attention.attention."),
)
_ALWAYS_THERE = ("video.", "places", "to_language.")


@torch.no_grad()
def load_video_llama(front_end: QFormers, name: str) -> None:
    """`name` is a file, or OWNER/REPOSITORY/FILE on the hub."""
    theirs = {_renamed(key): (key, value) for key, value in _read(fetch_file(name)).items()}
    for own, parameter in front_end.named_parameters():
        if own not in theirs:
            if own.startswith(_ALWAYS_THERE):
                raise ModelError(f"{name} is not a Video-LLaMA checkpoint of this model's size: it has no {own}")
            continue
        key, value = theirs[own]
        if (value := value[0] if own.endswith(".queries") else value).shape != parameter.shape:
            raise ModelError(
                f"{key} in {name} is {tuple(value.shape)}, and this model needs {tuple(parameter.shape)};"
                " keep the recipe's sizes and language model, or set model.video.video_llama=null"
            )
        parameter.copy_(value)


def _renamed(key: str) -> str:
    for pattern, ours in _RENAMED:
        key = re.sub(pattern, ours, key)
    return key


def _read(path: Path) -> dict[str, Tensor]:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError) as error:
        raise ModelError(f"{path} is damaged, or holds code, which is never loaded") from error
    weights = saved.get("model") if isinstance(saved, dict) else None
    if not isinstance(weights, dict):
        raise ModelError(f'{path} is not a Video-LLaMA checkpoint: it has no "model"')
    return {key: value for key, value in weights.items() if isinstance(value, Tensor)}
