"""What a recipe may say."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from whenabouts.core.types import Task
from whenabouts.research.models.registry import AnyModelSettings
from whenabouts.research.models.settings import Settings

Share = Annotated[float, Field(ge=0, lt=1)]


class Source(Settings):
    """One data set, named as in `eval`."""

    labels: Path
    format: str | None = None
    task: Task | None = None
    split: str | None = None
    videos: Path | None = None
    features: Path | None = None
    flow: Path | None = None  # features for MLLC's second stream
    fps: PositiveFloat | None = None
    enriched: Path | None = None  # our labels format; its `enriched` sentences are matched by id
    transcript: bool = True
    weight: PositiveFloat = 1  # how often an epoch sees each sample


class Rates(Settings):
    start: NonNegativeFloat = 1e-5
    peak: PositiveFloat = 5e-5
    end: NonNegativeFloat = 1e-6
    drops: PositiveInt | None = None  # in place of the cosine: cut tenfold this many times, evenly spaced
    factors: dict[str, NonNegativeFloat] = Field(default={})  # by a part of the parameters' names


class TrainingSettings(Settings):
    epochs: PositiveFloat = 40
    warmup_epochs: NonNegativeFloat = 8
    steps: NonNegativeInt | None = None  # in place of the epochs; the warm-up keeps its share
    max_steps: PositiveInt | None = None  # however many the epochs would be
    group: PositiveInt = 1  # samples of one video that are drawn together, to share their frames
    batch: PositiveInt = 256  # over all processes
    micro_batch: PositiveInt = 4  # what one process computes at once
    rate: Rates = Rates()
    optimiser: Literal["adamw", "sgd"] = "adamw"
    momentum: Share = 0.9  # of SGD
    betas: tuple[Share, Share] = (0.9, 0.98)
    epsilon: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0.05
    clip_norm: PositiveFloat | None = 1
    seed: NonNegativeInt = 0
    validations: PositiveInt = 10  # spread over the run, besides the one before it
    min_gain: NonNegativeFloat = 0  # in held-out mIoU, for a trained step to replace the weights that it began with

    # These change how the work is done, and a run may be resumed with others.
    precision: Literal["auto", "bf16", "fp16", "fp32"] = "auto"
    use_gpu: bool = True
    gradient_checkpointing: bool = False
    workers: NonNegativeInt = 0  # threads that prepare examples ahead
    save_minutes: NonNegativeFloat = 5
    trackers: list[str] = Field(default=["tensorboard"])  # as accelerate names them

    @field_validator("trackers", mode="before")
    @classmethod
    def _listed(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names or []


MAY_CHANGE_ON_RESUME = {
    "micro_batch",
    "precision",
    "use_gpu",
    "gradient_checkpointing",
    "workers",
    "save_minutes",
    "trackers",
}


class Recipe(Settings):
    model: AnyModelSettings
    start_from: str | None = None  # a checkpoint
    encoder: str | None = None  # of the tracks or features
    root: Path = Path()  # the data's paths are relative to it
    data: dict[str, Source | None] = Field(default={})
    foreign_queries: Share = 0  # of single queries are swapped for another video's, as absent
    held_out: Share = 0.2  # of each data set's videos, unless there is a validation set
    validation: Source | None = None
    validation_queries: PositiveInt = 1000  # about as many are held out at most, from each set
    validation_videos: PositiveInt = 1  # the fewest, if `held_out` allows as many
    compare_with_default: bool = True
    training: TrainingSettings = TrainingSettings()

    @property
    def identity(self) -> str:
        """All that decides what is learnt."""
        return self.model_dump_json(exclude={"training": MAY_CHANGE_ON_RESUME}, exclude_defaults=True)

    def place(self, path: Path) -> Path:
        return self.root.expanduser() / path.expanduser()

    @model_validator(mode="after")
    def _suits_the_model(self) -> Self:
        if self.foreign_queries and not self.model.takes_foreign_queries:
            raise ValueError(
                f"{self.model.kind.upper()} takes its negatives from other videos itself; set foreign_queries=0"
            )
        if self.training.group > 1 and self.model.kind != "edvtg":
            raise ValueError(f"{self.model.kind.upper()} shares no work between samples; set training.group=1")
        return self
