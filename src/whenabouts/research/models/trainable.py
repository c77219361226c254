"""What the training loop needs from a model."""

from collections.abc import Callable, Sequence, Sized
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np
from torch import nn

from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Sample
from whenabouts.encoders.encoder import Encoder
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.settings import ModelSettings, TrainingData

LOSS = "loss"


class Trainable(Protocol):
    network: nn.Module  # its parameters that need gradients are the checkpoint

    def __init__(self, settings: Any, encoder: Encoder | None, compute: Compute) -> None: ...

    @staticmethod
    def fitted(settings: Any, data: TrainingData) -> Any:
        """Its settings, with those filled in that depend on the training data."""
        return settings

    def objective(self, gradient_checkpointing: bool) -> nn.Module:
        """Takes a batch, and gives `LOSS` and figures to log: a value for each example, or NaN where there is none."""
        ...

    def split(self, sample: Sample, duration: float) -> list[Sample]:
        """The parts of a sample that each make one example."""
        ...

    def example(
        self, sample: Sample, video: Video, rng: np.random.Generator, another: Callable[[], Video | None]
    ) -> Sized:
        """`another` draws a different video. Examples of like length share a micro-batch, so little is padding."""
        ...

    def example_beside(self, neighbour: Any, sample: Sample, video: Video, rng: np.random.Generator) -> Sized:
        """A model that can share work between two examples of one video makes this one like its neighbour."""
        return self.example(sample, video, rng, lambda: None)

    def collate(self, examples: Sequence[Any]) -> Any: ...

    def grounder(self) -> Grounder: ...

    def freeze(self) -> None:
        """Readies it to answer quickly. It cannot be trained afterwards."""
        return

    def initialise(self) -> None:
        """Called before training that starts from no checkpoint."""
        return

    def calibrate(self, held_out_examples: Callable[[], Sequence[Any]]) -> None:
        """Called before each validation, to set what is not learnt by gradients."""
        return

    def independent_parts(self) -> Sequence[nn.Module]:
        """Parts of the network that train apart, so that each one's gradient is clipped alone."""
        return ()


def trainable_for(settings: ModelSettings) -> type[Trainable]:
    kind: type[Trainable] = resolve_name(settings.trainable)
    return kind


def build_model(settings: ModelSettings, encoder: Encoder | None, compute: Compute) -> Trainable:
    return trainable_for(settings)(settings, encoder, compute)
