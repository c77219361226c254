"""Puts the parts together, for training and for grounding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from whenabouts.core.protocols import Video
from whenabouts.core.types import Sample
from whenabouts.encoders.compute import Compute
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.pretrained import load_tokenizer
from whenabouts.models.edvtg.examples import Example, draw_example
from whenabouts.models.edvtg.grounder import EdVtgGrounder, one_query
from whenabouts.models.edvtg.inputs import InputBuilder
from whenabouts.models.edvtg.network import Network
from whenabouts.models.edvtg.objective import Objective
from whenabouts.models.edvtg.packing import Batch, pack
from whenabouts.models.edvtg.settings import EdVtgSettings
from whenabouts.models.edvtg.vocabulary import Vocabulary
from whenabouts.models.trainable import Trainable


class EdVtg(Trainable):
    network: Network

    def __init__(self, settings: EdVtgSettings, encoder: Encoder | None, compute: Compute) -> None:
        """The network is built on the CPU, and must be moved to `compute`."""
        self._settings, self.compute = settings, compute
        self._input_builder = InputBuilder(settings, encoder, compute)
        self.network = Network(settings, self._input_builder.feature_width, compute.dtype)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(load_tokenizer(self._settings.language_model), self.network.language.size, self._settings)

    def objective(self, gradient_checkpointing: bool = False) -> Objective:
        if gradient_checkpointing:
            backbone = self.network.language.backbone
            enable = getattr(backbone, "activation_checkpointing_enable", None)  # its newer name
            (enable or backbone.gradient_checkpointing_enable)()
        return Objective(self.network, self._settings)

    def split(self, sample: Sample, duration: float) -> list[Sample]:
        request, targets = sample.request, sample.targets
        if self._input_builder.uses_windows(duration):
            return [replace(sample, request=one_query(request, at), targets=(one,)) for at, one in enumerate(targets)]
        return [
            replace(sample, request=replace(request, queries=request.queries[group]), targets=targets[group])
            for group in self.vocabulary.groups(request.queries)
        ]

    def example(self, sample: Sample, video: Video, rng: np.random.Generator, another: object = None) -> Example:
        return draw_example(sample, video, rng, self._settings, self._input_builder, self.vocabulary)

    def example_beside(self, neighbour: Example, sample: Sample, video: Video, rng: np.random.Generator) -> Example:
        return draw_example(sample, video, rng, self._settings, self._input_builder, self.vocabulary, neighbour)

    def collate(self, examples: Sequence[Example]) -> Batch:
        return pack(examples, self.vocabulary, self.network.front_end.token_count, self._settings)

    def freeze(self) -> None:
        if self._settings.merge_lora:
            self.network.language.merge_lora()

    def grounder(self) -> EdVtgGrounder:
        return EdVtgGrounder(self.network, self._input_builder, self.vocabulary, self._settings, self.compute)
