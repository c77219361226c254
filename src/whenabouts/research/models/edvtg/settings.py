"""Every choice in the model. The defaults are the paper's, so what is ours is off."""

import math
import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from whenabouts.core.errors import ModelError
from whenabouts.core.imports import IMPORT_NAME
from whenabouts.research.models.settings import ModelSettings, Settings

TRUSTED_DECODER = "WHENABOUTS_TRUSTED_DECODER"
TRACK = "track"  # as the frame encoder: the vectors that the index holds
DECODERS = ("regression", "spans")
GROUNDING_LOSSES = ("l1", "giou", "likelihood")
LANGUAGE_LOSSES = ("language", "presence")


class TransformerSize(Settings):
    layers: PositiveInt = 2
    width: PositiveInt = 768
    heads: PositiveInt = 12

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"a width of {self.width} cannot be split into {self.heads} heads")
        return self


class QFormerSettings(TransformerSize):
    queries: PositiveInt = 32


class VideoSettings(Settings):
    front_end: Literal["qformer", "connector"] = "qformer"
    frames: PositiveInt = 96
    cache: bool = False  # keep the frozen features on disk
    positions: bool = False  # ours: each frame is told where in the video it is
    sampled_from: Literal["window", "starting_span"] = "window"  # ours; the second needs `windows`

    encoder: str = "Salesforce/blip2-opt-2.7b"
    image_qformer: QFormerSettings | None = QFormerSettings()
    video_qformer: QFormerSettings = QFormerSettings()
    window: PositiveInt = 32
    stride: PositiveInt = 32
    token_times: bool = False  # ours: each video token gains a learnt direction, by how late it is
    video_llama: str | None = None  # the checkpoint that a new model's Q-Formers and linear map start from

    side: PositiveInt = 256  # these two are the connector's
    tokens_per_frame: PositiveInt = 4

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if math.isqrt(self.tokens_per_frame) ** 2 != self.tokens_per_frame:
            raise ValueError("tokens_per_frame must be a square: 1, 4, 9 and so on")
        if self.video_llama and self.front_end != "qformer":
            raise ValueError("video_llama needs front_end=qformer")
        if self.stride > self.window:
            raise ValueError("a stride longer than the window would skip frames")
        return self


class DecoderSettings(TransformerSize):
    kind: str = "regression"
    video_tokens: bool = True
    frame_tokens: bool = False  # ours, as are the rest
    pointer: bool = False
    curve: bool = False
    starting_span: bool = False
    cells: Annotated[int, Field(ge=2, le=256)] = 64  # the steps of time that those are given in

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.kind not in DECODERS and not IMPORT_NAME.fullmatch(self.kind):
            raise ValueError(f"unknown decoder {self.kind!r}; choose from {', '.join(DECODERS)}, or give module:Class")
        return self


class WindowSettings(Settings):
    seconds: PositiveFloat = 64
    candidates: PositiveInt = 3
    enrich: Literal["all", "best"] = "all"


class EdVtgSettings(ModelSettings):
    kind: Literal["edvtg"] = "edvtg"
    trainable = "whenabouts.research.models.edvtg.model:EdVtg"
    language_model: str
    layers: PositiveInt | None = None  # use only the language model's first layers
    lora_rank: PositiveInt = 32
    prompt: str = "{video}\n{instruction}\n"
    max_text_tokens: Annotated[int, Field(ge=512)] = 2048
    transcript: bool = True
    video: VideoSettings = VideoSettings()
    decoder: DecoderSettings = DecoderSettings()
    times: Literal["decoder", "text", "tokens"] = "decoder"
    enrichment: Literal["none", "offline", "always", "mil"] = "mil"
    mil_passes: Annotated[int, Field(ge=2)] = 4  # for several queries; one query has two
    losses: dict[str, NonNegativeFloat] = Field(default={"language": 2, "l1": 1, "giou": 1})
    blind: bool = False  # the baseline: no frames, curve or starting span

    # Ours. The first two change no part of the network, so the paper's recipes have them too.
    constrained: bool = True
    packed: bool = True
    presence_first: bool = False
    mil_margin: NonNegativeFloat = 0  # an enriched pass is taken unless its loss is higher by more than this
    mil_grounds_all: bool = False  # MIL chooses only which words are taught
    extends_query: bool = False
    merge_lora: bool = False  # when a checkpoint is opened
    windows: WindowSettings | None = None
    proposals: Literal["frames", "default"] = "frames"
    score: Literal["own", "default"] = "own"

    @property
    def uses_proposals(self) -> bool:
        """Whether the default grounder looks first."""
        return self.decoder.curve or self.decoder.starting_span or self.windows is not None

    @property
    def uses_track(self) -> bool:
        return self.uses_proposals or (self.video.front_end == "qformer" and self.video.encoder == TRACK)

    @property
    def sees_starting_span(self) -> bool:
        return self.video.sampled_from == "starting_span" and self.windows is not None and not self.blind

    @property
    def enriches(self) -> bool:
        return self.enrichment in ("always", "mil")

    @property
    def pretrained_parts(self) -> tuple[str, ...]:
        has_tower = self.video.front_end == "qformer" and self.video.encoder != TRACK
        return self.language_model, *[self.video.encoder] * has_tower

    @property
    def first_weights(self) -> str | None:
        return self.video.video_llama

    def check_trusted(self, checkpoint: Path) -> None:
        if (decoder := self.decoder.kind) not in DECODERS and os.environ.get(TRUSTED_DECODER) != decoder:
            raise ModelError(
                f"{checkpoint} runs the code {decoder}; if you trust that, set {TRUSTED_DECODER}={decoder}"
            )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        before, _, after = self.prompt.partition("{video}")
        if "{instruction}" in before or after.count("{instruction}") != 1 or "{video}" in after:
            raise ValueError("the prompt must have {video} and then {instruction}, once each")
        if self.enrichment == "mil" and self.times != "decoder":
            raise ValueError("MIL chooses by the decoder's loss, so with times as text or tokens set enrichment=always")
        built_in = LANGUAGE_LOSSES + GROUNDING_LOSSES
        for name in self.losses:
            if name not in built_in and not IMPORT_NAME.fullmatch(name):
                raise ValueError(f"unknown loss {name!r}; choose from {', '.join(built_in)}, or give module:function")
        if self.losses.get("likelihood") and self.decoder.kind == "regression":
            raise ValueError("the likelihood loss needs a decoder that weighs several spans")
        if self.losses.get("presence") and not self.presence_first:
            raise ValueError("the presence loss needs presence_first")
        grounds = any(weight for name, weight in self.losses.items() if name not in LANGUAGE_LOSSES)
        if not (grounds if self.times == "decoder" else self.losses.get("language")):
            raise ValueError("no loss teaches the times")
        return self
