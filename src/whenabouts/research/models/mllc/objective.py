"""The losses. The streams share no weight and each has its own loss, so they train apart."""

import torch
from torch import Tensor, nn

from whenabouts.research.models.mllc.examples import NO_CONTEXT, Batch
from whenabouts.research.models.mllc.network import Network
from whenabouts.research.models.mllc.settings import MllcSettings
from whenabouts.research.models.trainable import LOSS


def hinge(right: Tensor, wrong: Tensor, margin: float) -> Tensor:
    return (margin - right + wrong).relu()


def graded_hinge(scores: Tensor, ious: Tensor, margin: float) -> Tensor:
    """Ours: each two moments are ranked, with the difference of their IoUs as the weight. Both are (..., moments)."""
    weights = (ious[..., :, None] - ious[..., None, :]).relu()
    hinges = hinge(scores[..., :, None], scores[..., None, :], margin)
    return (weights * hinges).sum(dim=(-1, -2)) / weights.sum(dim=(-1, -2)).clamp(min=1e-6)


def tall_loss(right: Tensor, wrong: Tensor) -> Tensor:
    """right: (...,); wrong: (..., negatives)."""
    return nn.functional.softplus(-right) + nn.functional.softplus(wrong).mean(dim=-1)


def context_loss(scores: Tensor, truth: Tensor, margin: float) -> Tensor:
    """The true context must beat each other one. scores: (..., examples, contexts), of the true base."""
    is_true = torch.arange(scores.shape[-1], device=scores.device) == truth[:, None]
    hinges = hinge((scores * is_true).sum(dim=-1, keepdim=True), scores, margin)
    return (hinges * ~is_true).mean(dim=-1) * (truth != NO_CONTEXT)


class Objective(nn.Module):
    def __init__(self, network: Network, settings: MllcSettings) -> None:
        super().__init__()
        self.network, self._settings = network, settings

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        settings, sentences = self._settings, self.network.read(batch.words, batch.lengths)
        pairs = self.network(batch.own, sentences, batch.bases).float()
        scores = pairs.amax(dim=-1)  # equation 1, which the authors' code takes under strong supervision too
        right, wrong = scores[..., 0], scores[..., 1:]

        if settings.loss == "tall":
            parts = {"alignment": tall_loss(right, wrong)}
        else:
            elsewhere = self.network(batch.other, sentences, batch.bases[:, :1]).float().amax(dim=-1)[..., 0]
            plain = hinge(right[..., None], wrong, settings.margin).mean(dim=-1)
            within = graded_hinge(scores, batch.ious, settings.margin) if settings.graded else plain
            parts = {
                "intra_video": (1 - settings.inter_video) * within,
                "inter_video": settings.inter_video * hinge(right, elsewhere, settings.margin) * batch.has_other,
            }
        if settings.supervision == "strong":
            parts["context"] = context_loss(pairs[:, :, 0], batch.contexts, settings.margin)
        summed = {name: losses.sum(dim=0) for name, losses in parts.items()}
        return {LOSS: torch.stack(list(summed.values())).sum(dim=0), **summed}
