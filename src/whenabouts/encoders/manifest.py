"""What a converted model's folder holds."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

FORMAT_VERSION = 2  # part of the folder's name, so a new version converts again

ORIGIN, MANIFEST, TEXT_MODEL = "origin.json", "manifest.json", "text.xml"
DETECTOR_MODEL, DETECTOR_CLASSES = "detector.xml", "classes.json"
MADE_ON_USE = (".blob", ".npy")  # compiled models and background vectors, which need no new conversion


class Role(StrEnum):
    ENCODER = "encoder"
    SENTENCES = "sentences"
    WHISPER = "whisper"
    DETECTOR = "detector"


class FrameWeights(StrEnum):
    """The forms in which the frame tower can be kept. A folder has only those that were needed."""

    INT8 = "int8"
    FLOAT = "float"  # fp16, for OpenVINO's other precisions
    TORCH = "torch"  # fp16, for PyTorch on a GPU

    @property
    def file(self) -> str:
        return f"frames-{self}.{'safetensors' if self is FrameWeights.TORCH else 'xml'}"


@dataclass(frozen=True)
class Origin:
    """What was converted."""

    name: str  # on the hub, or the whole path of a folder
    commit: str | None  # on the hub
    id: str  # of the weights and settings, whatever the model is called
    role: Role

    def save(self, folder: Path) -> None:
        (folder / ORIGIN).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Origin":
        fields = json.loads((folder / ORIGIN).read_bytes())
        return cls(**fields | {"role": Role(fields["role"])})


@dataclass(frozen=True)
class TokenFormat:
    file: str  # a SentencePiece `.model` or a Hugging Face `.json`
    limit: int  # tokens, with the special ones
    pad_id: int | None  # None for a causal tower, which needs no padding


@dataclass(frozen=True)
class FrameFormat:
    side: int
    crop_from: int | None  # the short side before the middle is cropped; None to squash


@dataclass(frozen=True)
class Manifest:
    """Of an encoder or a sentence model."""

    width: int
    logit_scale: float  # turns a cosine into the logits that the model was trained on
    tokens: TokenFormat
    frames: FrameFormat | None  # None if only the text tower can be used
    processor: str  # the kind that it was converted for
    runtime: str  # what encodes frames quickest on that

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        fields = json.loads((folder / MANIFEST).read_bytes())
        fields["tokens"] = TokenFormat(**fields["tokens"])
        fields["frames"] = fields["frames"] and FrameFormat(**fields["frames"])
        return cls(**fields)
