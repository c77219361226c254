"""Puts the parts together, for training and for grounding."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from whenabouts.core.protocols import Video
from whenabouts.core.types import Request, Sample
from whenabouts.encoders.encoder import Encoder
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.mllc import calibration
from whenabouts.research.models.mllc.examples import Batch, Example, collate, draw_example
from whenabouts.research.models.mllc.fitting import fitted_settings
from whenabouts.research.models.mllc.grounder import MllcGrounder
from whenabouts.research.models.mllc.inputs import InputBuilder
from whenabouts.research.models.mllc.network import Network
from whenabouts.research.models.mllc.objective import Objective
from whenabouts.research.models.mllc.sentence_reader import UNKNOWN, Reader, read_glove
from whenabouts.research.models.mllc.settings import MllcSettings
from whenabouts.research.models.settings import TrainingData
from whenabouts.research.models.trainable import Trainable


class Mllc(Trainable):
    network: Network

    def __init__(self, settings: MllcSettings, encoder: Encoder | None, compute: Compute) -> None:
        """The network is built on the CPU, and must be moved to `compute`."""
        self._settings, self.compute = settings, compute
        self._input_builder, self._reader = InputBuilder(settings, encoder), Reader(settings.text)
        self.network = Network(settings)

    @staticmethod
    def fitted(settings: MllcSettings, data: TrainingData) -> MllcSettings:
        return settings.model_copy(update=fitted_settings(settings, data))

    @torch.no_grad()
    def initialise(self) -> None:
        """A checkpoint has its own copy of GloVe's vectors."""
        if glove := self._settings.text.glove:
            vectors = read_glove(glove, self._settings.text.words)
            table = torch.from_numpy(np.stack([vectors[word] for word in self._settings.text.words]))
            for name, parameter in self.network.named_parameters():
                if name.endswith("text.vectors"):
                    parameter[UNKNOWN + 1 :] = table

    def objective(self, gradient_checkpointing: bool = False) -> Objective:
        return Objective(self.network, self._settings)

    def split(self, sample: Sample, duration: float) -> list[Sample]:
        """Each sentence stands alone. An absent event has no moment to rank first."""
        return [
            replace(sample, request=Request((query,), candidates=sample.request.candidates), targets=(target,))
            for query, target in zip(sample.request.queries, sample.targets, strict=True)
            if target.spans
        ]

    def example(
        self, sample: Sample, video: Video, rng: np.random.Generator, another: Callable[[], Video | None]
    ) -> Example:
        words = self._reader.read(sample.request.queries[0])
        return draw_example(sample, words, video, another(), rng, self._settings, self._input_builder)

    def collate(self, examples: Sequence[Example]) -> Batch:
        return collate(examples, self.compute.device)

    def calibrate(self, held_out_examples: Callable[[], Sequence[Example]]) -> None:
        if examples := held_out_examples():
            calibration.calibrate(self.network, examples)

    def independent_parts(self) -> list[torch.nn.Module]:
        return list(self.network.streams.values())

    def grounder(self) -> MllcGrounder:
        return MllcGrounder(self.network, self._input_builder, self._reader, self._settings)
