"""Puts the parts together, for training and for grounding."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from whenabouts.core.protocols import Video
from whenabouts.core.types import Sample
from whenabouts.encoders.encoder import Encoder
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg.examples import Example, draw_example
from whenabouts.research.models.edvtg.front_ends import QFormers
from whenabouts.research.models.edvtg.grounder import EdVtgGrounder, one_query
from whenabouts.research.models.edvtg.inputs import InputBuilder
from whenabouts.research.models.edvtg.network import Network
from whenabouts.research.models.edvtg.objective import Objective
from whenabouts.research.models.edvtg.packing import Batch, pack
from whenabouts.research.models.edvtg.settings import TRACK, EdVtgSettings
from whenabouts.research.models.edvtg.video_llama import load_video_llama
from whenabouts.research.models.edvtg.vocabulary import Vocabulary
from whenabouts.research.models.pretrained import load_tokenizer
from whenabouts.research.models.settings import TrainingData, absolute_if_folder
from whenabouts.research.models.trainable import Trainable

log = logging.getLogger(__name__)


class EdVtg(Trainable):
    network: Network

    def __init__(self, settings: EdVtgSettings, encoder: Encoder | None, compute: Compute) -> None:
        """The network is built on the CPU, and must be moved to `compute`."""
        self._settings, self.compute = settings, compute
        self._input_builder = InputBuilder(settings, encoder, compute)
        self.network = Network(settings, self._input_builder.feature_width, compute.dtype)

    @staticmethod
    def fitted(settings: EdVtgSettings, data: TrainingData) -> EdVtgSettings:
        enrichment = settings.enrichment
        if enrichment != "none" and not any(row.target.enriched for row in data.rows):
            log.info("No label has an enriched query, so the model learns to ground queries as they are written.")
            enrichment = "none"
        encoder = TRACK if settings.video.encoder == TRACK else absolute_if_folder(settings.video.encoder)
        video, language_model = (
            settings.video.model_copy(update={"encoder": encoder}),
            absolute_if_folder(settings.language_model),
        )
        return settings.model_copy(update={"enrichment": enrichment, "language_model": language_model, "video": video})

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

    def initialise(self) -> None:
        if (start := self._settings.video.video_llama) and isinstance(self.network.front_end, QFormers):
            load_video_llama(self.network.front_end, start)

    def freeze(self) -> None:
        if self._settings.merge_lora:
            self.network.language.merge_lora()

    def grounder(self) -> EdVtgGrounder:
        return EdVtgGrounder(self.network, self._input_builder, self.vocabulary, self._settings, self.compute)
