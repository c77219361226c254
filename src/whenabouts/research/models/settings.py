"""The base of every section of a recipe and of a checkpoint's config, and what a model's own section must offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from whenabouts.core.protocols import Video
from whenabouts.research.datasets.dataset import Row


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

    trainable: ClassVar[str]  # `module:Class`, as settings are read without PyTorch
    is_shaped_by_features: ClassVar[bool] = False  # so it can be built only once the videos have been read
    takes_foreign_queries: ClassVar[bool] = True

    @property
    def uses_track(self) -> bool:
        return True

    @property
    def takes_any_features(self) -> bool:
        """Whether it never needs the encoder that made them, such as VGG, which has no text half."""
        return False

    @property
    def pretrained_parts(self) -> tuple[str, ...]:
        """The models that it loads by name, besides the encoder."""
        return ()

    @property
    def first_weights(self) -> str | None:
        """A published file that its trained parts start from."""
        return None

    @property
    def files_read(self) -> tuple[Path, ...]:
        """When it is first built, under the recipe's root."""
        return ()

    def check_trusted(self, checkpoint: Path) -> None:
        """Refuse settings from a checkpoint that would run code."""


def absolute_if_folder(name: str) -> str:
    """So that a checkpoint which names a model works from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name
