"""The size of a recipe's model."""

import torch

from whenabouts import loading
from whenabouts.research.models import weights
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.trainable import build_model
from whenabouts.research.training.recipe import Recipe


def count_parameters(recipe: Recipe) -> dict[str, tuple[int, int]]:
    """For each part, those that train and all of them. No weights are loaded but the track encoder's."""
    is_shaped_by_encoder = recipe.model.uses_track and not recipe.model.is_shaped_by_features
    encoder = loading.load_encoder(recipe.encoder) if is_shaped_by_encoder else None
    with torch.device("meta"):
        network = build_model(recipe.model, encoder, Compute(torch.device("meta"))).network
    return {
        name: tuple(sum(one.numel() for one in group) for group in (trained, part.parameters()))  # type: ignore[misc]
        for name, part in network.named_children()
        for trained in [weights.trained_parameters(part).values()]
    }
