"""Builds a recipe's model: new, from the checkpoint that it starts from, or with given weights."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch

from whenabouts import loading
from whenabouts.encoders.originals import fetch
from whenabouts.research.models import weights
from whenabouts.research.models.checkpoint import WEIGHTS, CheckpointConfig, TrackEncoder, read_config
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.settings import TrainingData, absolute_if_folder
from whenabouts.research.models.trainable import Trainable, build_model, trainable_for
from whenabouts.research.training.corpus import Corpus
from whenabouts.research.training.recipe import Recipe


class Builder:
    def __init__(self, recipe: Recipe, compute: Compute) -> None:
        self._recipe, self._compute = recipe, compute
        self.encoder_name = loading.encoder_name(loading.encoder_for(recipe.start_from, recipe.encoder))
        self.encoder = cache(lambda: loading.load_encoder(self.encoder_name))

    @property
    def needs_encoder(self) -> bool:
        model, sources = self._recipe.model, filter(None, self._recipe.data.values())
        if model.takes_any_features:
            return bool(self._recipe.encoder) or not all(source.features for source in sources)
        return model.uses_track

    @property
    def reads_vectors(self) -> bool:
        """Whether it matters which encoder made the features."""
        return self.needs_encoder or not self._recipe.model.takes_any_features

    def config(self, corpora: Sequence[Corpus]) -> CheckpointConfig:
        encoder = (
            TrackEncoder(name=absolute_if_folder(self.encoder_name), id=self.encoder().id)
            if self.needs_encoder
            else None
        )
        recipe, rows = self._recipe, [row for corpus in corpora for row in corpus.dataset.rows]
        earlier = read_config(fetch(recipe.start_from)).model if recipe.start_from else None
        data = TrainingData(rows, lambda: corpora[0].open(rows[0].video, rows[0].duration), recipe.root, earlier)
        return CheckpointConfig(model=trainable_for(recipe.model).fitted(recipe.model, data), encoder=encoder)

    def _build(self, config: CheckpointConfig) -> Trainable:
        torch.manual_seed(self._recipe.training.seed)
        return build_model(config.model, self.encoder() if config.encoder else None, self._compute)

    def initial(self, config: CheckpointConfig) -> Trainable:
        model = self._build(config)
        if start := self._recipe.start_from:
            weights.set_weights(model.network, weights.read_weights(fetch(start) / WEIGHTS), start)
        else:
            model.initialise()
        return model

    def loaded(self, config: CheckpointConfig, trained: dict[str, torch.Tensor], source: Path) -> Trainable:
        model = self._build(config)
        weights.set_weights(model.network.to(self._compute.device), trained, source)
        return model
