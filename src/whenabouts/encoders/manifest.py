"""What a converted model's folder holds."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from whenabouts.encoders.sources import identify

FORMAT_VERSION = 1  # part of the folder's name, so a new version converts again

TEXT_MODELS = {"int8": "text-int8.xml", "rotated": "text-rotated.xml"}  # the second only if sentences are padded
FRAME_MODELS = {"int8": "frames-int8.xml", "rotated": "frames-rotated.xml", "bf16": "frames-fp16.xml"}
MANIFEST = "manifest.json"
MADE_ON_USE = (".blob", ".npy")  # compiled models and background vectors, which need no new conversion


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
    id: str  # of the weights and settings, whatever the model is called
    source: str  # the folder that was converted
    width: int
    logit_scale: float  # turns a cosine into the logits that the model was trained on
    tokens: TokenFormat
    frames: FrameFormat | None  # None if only the text tower can be used

    def unchanged_source(self) -> Path | None:
        source = Path(self.source)
        return source if source.is_dir() and identify(source) == self.id else None

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        fields = json.loads((folder / MANIFEST).read_bytes())
        fields["tokens"] = TokenFormat(**fields["tokens"])
        fields["frames"] = fields["frames"] and FrameFormat(**fields["frames"])
        return cls(**fields)
