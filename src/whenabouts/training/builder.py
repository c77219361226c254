"""Builds a recipe's model: new, from the checkpoint that it starts from, or with given weights."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch

from whenabouts import loading
from whenabouts.encoders.compute import Compute
from whenabouts.encoders.sources import fetch
from whenabouts.models import weights
from whenabouts.models.checkpoint import WEIGHTS, CheckpointConfig, TrackEncoder
from whenabouts.models.mllc.model import Mllc
from whenabouts.models.mllc.settings import MllcSettings
from whenabouts.models.opening import build_model
from whenabouts.models.trainable import Trainable
from whenabouts.training.corpus import Corpus
from whenabouts.training.fitting import fitted, lasting
from whenabouts.training.recipe import Recipe


class Builder:
    def __init__(self, recipe: Recipe, compute: Compute) -> None:
        self._recipe, self._compute = recipe, compute
        self.encoder_name = loading.encoder_name(loading.encoder_for(recipe.start_from, recipe.encoder))
        self.encoder = cache(lambda: loading.load_encoder(self.encoder_name))

    @property
    def needs_encoder(self) -> bool:
        """MLLC without curves can take any features, such as VGG's, whose maker has no text half."""
        model, sources = self._recipe.model, filter(None, self._recipe.data.values())
        if isinstance(model, MllcSettings) and not model.curves:
            return bool(self._recipe.encoder) or not all(source.features for source in sources)
        return model.uses_track

    @property
    def reads_vectors(self) -> bool:
        """Whether it matters which encoder made the features."""
        return self.needs_encoder or self._recipe.model.kind == "edvtg"

    def config(self, corpora: Sequence[Corpus]) -> CheckpointConfig:
        encoder = TrackEncoder(name=lasting(self.encoder_name), id=self.encoder().id) if self.needs_encoder else None
        return CheckpointConfig(model=fitted(self._recipe, corpora), encoder=encoder)

    def _build(self, config: CheckpointConfig) -> Trainable:
        torch.manual_seed(self._recipe.training.seed)
        return build_model(config.model, self.encoder() if config.encoder else None, self._compute)

    def initial(self, config: CheckpointConfig) -> Trainable:
        model = self._build(config)
        if start := self._recipe.start_from:
            weights.set_weights(model.network, weights.read_weights(fetch(start) / WEIGHTS), start)
        elif isinstance(model, Mllc):
            model.load_glove()
        return model

    def loaded(self, config: CheckpointConfig, trained: dict[str, torch.Tensor], source: Path) -> Trainable:
        model = self._build(config)
        weights.set_weights(model.network.to(self._compute.device), trained, source)
        return model
