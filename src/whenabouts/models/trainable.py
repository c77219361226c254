"""What the training loop needs from a model."""

from collections.abc import Callable, Sequence, Sized
from typing import Any, Protocol

import numpy as np
from torch import nn

from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Sample

LOSS = "loss"


class Trainable(Protocol):
    network: nn.Module  # its parameters that need gradients are the checkpoint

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
