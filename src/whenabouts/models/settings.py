"""The base of every section of a recipe and of a checkpoint's config, and what a model's own section must offer."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from whenabouts.core.protocols import Video
from whenabouts.datasets.dataset import Row
from whenabouts.encoders.encoder import Encoder

if TYPE_CHECKING:  # settings are read without PyTorch
    from whenabouts.encoders.compute import Compute
    from whenabouts.models.trainable import Trainable


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


@dataclass(frozen=True)
class TrainingData:
    rows: Sequence[Row]
    first_video: Callable[[], Video]
    root: Path  # the recipe's paths are relative to it
    start_from: "ModelSettings | None"  # of the checkpoint that training goes on from


class ModelSettings(Settings):
    """All that training and loading know of a model before it is built."""

    kind: str  # its name in `registry.py`, as the default

    is_shaped_by_features: ClassVar[bool] = False  # so it can be built only once the videos have been read
    takes_foreign_queries: ClassVar[bool] = True

    @property
    def uses_track(self) -> bool:
        return True

    @property
    def takes_any_features(self) -> bool:
        """Whether it never needs the encoder that made them, such as VGG, which has no text half."""
        return False

    def fitted(self, data: TrainingData) -> Self:
        """With the settings filled in that depend on the training data."""
        return self

    def check_trusted(self, checkpoint: Path) -> None:
        """Refuse settings from a checkpoint that would run code."""

    @abstractmethod
    def build(self, encoder: Encoder | None, compute: "Compute") -> "Trainable": ...


def absolute_if_folder(name: str) -> str:
    """So that a checkpoint which names a model works from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name
