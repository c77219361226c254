"""Every choice in the model. The defaults are MLLC's, as the authors' code has them."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from whenabouts.research.models.settings import ModelSettings, Settings

Share = Annotated[float, Field(ge=0, le=1)]


class SegmentSettings(Settings):
    count: Annotated[int, Field(ge=2, le=24)] = 6  # in a window; every run of them is a candidate
    seconds: PositiveFloat | None = 5  # with none, training fits it to the labels


class TextSettings(Settings):
    """The LSTM reads GloVe vectors, or a frozen encoder's states. With neither, it learns its own vectors."""

    glove: Path | None = None
    encoder: str | None = None
    word_width: PositiveInt = 300
    lstm_width: PositiveInt = 1000
    forget_bias: float = 0  # ours: above 0, a word in mid-sentence reaches the last state from the first step
    max_words: PositiveInt = 50
    words: tuple[str, ...] = ()  # training fills this in

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.glove and self.encoder:
            raise ValueError("give glove or encoder, not both")
        return self


class MllcSettings(ModelSettings):
    kind: Literal["mllc"] = "mllc"
    trainable = "whenabouts.research.models.mllc.model:Mllc"

    is_shaped_by_features = True
    takes_foreign_queries = False  # it draws negatives from other videos itself

    # The paper's table 1.
    endpoints: Literal["none", "tef", "contef"] = "contef"
    similarity: Literal["distance", "mult", "normalized_mult", "tall"] = "normalized_mult"
    contexts: Literal["global", "before_after", "latent"] = "latent"
    loss: Literal["ranking", "tall"] = "ranking"
    supervision: Literal["weak", "strong"] = "strong"

    segments: SegmentSettings = SegmentSettings()
    text: TextSettings = TextSettings()
    second_stream: Literal["flow", "motion"] | None = None
    width: PositiveInt = 500  # of the space that video and text share
    video_hidden: PositiveInt | None = None  # MCN has a layer before it
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.3
    initial_range: PositiveFloat | None = 0.08
    margin: PositiveFloat = 0.1
    inter_video: Share = 0.2  # the weight of the negative from another video

    # Ours.
    negatives: PositiveInt = 1  # from the same video, for each example
    graded: bool = False  # a near miss is less wrong than a far one, which matters where segments are short
    curves: bool = False  # how well each clause of the sentence fits each segment
    appearance: bool = True  # the frame vectors themselves
    blind: bool = False  # the baseline: neither of those

    feature_widths: dict[str, PositiveInt] = Field(default={})  # by stream; training fills this in

    @property
    def streams(self) -> tuple[str, ...]:
        return ("rgb", self.second_stream) if self.second_stream else ("rgb",)

    @property
    def files_read(self) -> tuple[Path, ...]:
        return (self.text.glove,) if self.text.glove else ()

    @property
    def takes_any_features(self) -> bool:
        return not self.curves

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.supervision == "strong" and self.contexts != "latent":
            raise ValueError("only a latent context can be supervised; set supervision=weak")
        if not (self.appearance or self.curves or self.blind):
            raise ValueError("with neither appearance nor curves the model sees nothing; for that, set blind=true")
        return self
