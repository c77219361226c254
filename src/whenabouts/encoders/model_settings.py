"""Reads what a model's JSON files say, with the defaults that transformers leaves out of them."""

import json
import math
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from whenabouts.core.errors import ModelError
from whenabouts.encoders.manifest import FrameFormat, Role

SIGLIP_TYPES = ("siglip", "siglip2")
FRAME_TYPES = ("clip", *SIGLIP_TYPES)

_ROLES = {
    # X-CLIP's frame tower takes clips, but its text tower suits CLIP features.
    Role.ENCODER: ((*FRAME_TYPES, "xclip"), "the encoder must be CLIP or SigLIP"),
    Role.SENTENCES: (("bert",), "the sentence model must be a BERT"),
    Role.WHISPER: (("whisper",), "speech needs Whisper"),
    Role.DETECTOR: (("detr",), "the detector must be DETR, or an ONNX file"),
}
_CLIP_MEAN, _CLIP_STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


@dataclass(frozen=True)
class Tower:
    """The names are those of `config.json`."""

    hidden_act: str
    layer_norm_eps: float
    num_attention_heads: int = 12
    num_hidden_layers: int = 12
    image_size: int = 224
    patch_size: int = 16
    num_patches: int = 256  # only NaFlex has it


_SIGLIP, _CLIP = Tower("gelu_pytorch_tanh", 1e-6), Tower("quick_gelu", 1e-5, patch_size=32)


@dataclass(frozen=True)
class Preprocessing:
    format: FrameFormat
    mean: Any  # of each colour, or of all, from 0 to 1
    std: Any


def read_settings(file: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        return dict(json.loads(file.read_bytes())) if file.is_file() else {}
    except (ValueError, TypeError) as error:
        raise ModelError(f"{file} is damaged: {error}") from error


def model_type(folder: Path) -> str:
    return str(read_settings(folder / "config.json").get("model_type", "nameless"))


def check_role(name: str, folder: Path, role: Role) -> None:
    kinds, rule = _ROLES[role]
    if (kind := model_type(folder)) not in kinds:
        raise ModelError(f"cannot use the model {name}: it is a {kind} model, and {rule}")


def text_tower(folder: Path) -> Tower:
    if (kind := model_type(folder)) == "bert":
        config = read_settings(folder / "config.json")
        if config.get("position_embedding_type", "absolute") != "absolute":
            raise ModelError("its positions are relative, which is not supported")
        return _with(Tower("gelu", 1e-12), config)
    return _tower(folder, "text_config", _SIGLIP if kind in SIGLIP_TYPES else replace(_CLIP, num_attention_heads=8))


def frame_tower(folder: Path) -> Tower:
    kind = model_type(folder)
    tower = _tower(folder, "vision_config", _SIGLIP if kind in SIGLIP_TYPES else _CLIP)
    # NaFlex takes any grid of patches. It gets the square that its positions were learned on.
    return replace(tower, image_size=math.isqrt(tower.num_patches) * tower.patch_size) if kind == "siglip2" else tower


def preprocessing(folder: Path) -> Preprocessing:
    settings = read_settings(folder / "processor_config.json").get("image_processor")
    settings = settings or read_settings(folder / "preprocessor_config.json")
    is_clip, side = model_type(folder) == "clip", frame_tower(folder).image_size
    size = settings.get("size", side)
    short_side = size.get("shortest_edge") if isinstance(size, dict) else size
    return Preprocessing(
        FrameFormat(side, short_side if settings.get("do_center_crop", is_clip) else None),
        settings.get("image_mean", _CLIP_MEAN if is_clip else 0.5),
        settings.get("image_std", _CLIP_STD if is_clip else 0.5),
    )


def _tower(folder: Path, key: str, default: Tower) -> Tower:
    config = read_settings(folder / "config.json")
    return _with(default, config.get(f"{key}_dict") or config.get(key) or {})  # early CLIPs have both


def _with(default: Tower, config: dict[str, Any]) -> Tower:
    return replace(default, **{one.name: config[one.name] for one in fields(Tower) if one.name in config})
