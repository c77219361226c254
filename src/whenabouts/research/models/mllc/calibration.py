"""What is chosen on held-out examples: the weight of late fusion, and how a score becomes a probability."""

from collections.abc import Sequence

import torch
from torch import Tensor

from whenabouts.research.models.mllc.examples import Example, collate
from whenabouts.research.models.mllc.network import Network

_AT_ONCE = 8
_WEIGHTS = sorted((tenth / 10 for tenth in range(11)), key=lambda weight: abs(weight - 0.5))
_LEAST_SLOPE = 0.1  # per standard deviation of the scores: a ranking is never flattened or reversed


@torch.no_grad()
def calibrate(network: Network, examples: Sequence[Example]) -> None:
    own, other = _scores(network.eval(), examples)
    if len(own) == 2:
        truth = torch.tensor([one.bases[0] for one in examples])
        network.fusion.copy_(best_fusion(own.cpu(), truth, [one.category for one in examples]))
    scores = network.fuse(own)
    if elsewhere := [at for at, one in enumerate(examples) if one.other]:
        absent = network.fuse(other).amax(dim=-1)[elsewhere]
    else:  # there is one video, so its wrong moments stand in
        absent = torch.stack([row[one.bases[1:]].max() for row, one in zip(scores, examples, strict=True)])
    network.calibration.copy_(_calibration(scores.amax(dim=-1).cpu(), absent.cpu()))


def best_fusion(scores: Tensor, truth: Tensor, categories: Sequence[str]) -> Tensor:
    """By R@1, averaged over the kinds of sentence. scores: (2, examples, moments)."""
    kinds = [torch.tensor([one == kind for one in categories]) for kind in sorted(set(categories))]

    def recall(weight: float) -> float:
        hits = ((weight * scores[0] + (1 - weight) * scores[1]).argmax(dim=-1) == truth).float()
        return sum(float(hits[kind].mean()) for kind in kinds)

    weight = max(_WEIGHTS, key=recall)
    return torch.tensor([weight, 1 - weight])


def _scores(network: Network, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    own, other = [], []
    for first in range(0, len(examples), _AT_ONCE):
        batch = collate(examples[first : first + _AT_ONCE], network.fusion.device)
        sentences = network.read(batch.words, batch.lengths)
        own.append(network(batch.own, sentences).amax(dim=-1))
        other.append(network(batch.other, sentences).amax(dim=-1))
    return torch.cat(own, dim=1), torch.cat(other, dim=1)


def _calibration(present: Tensor, absent: Tensor) -> Tensor:
    """The log odds between two normal distributions of one spread, which needs no fitting loop."""
    spread = ((present.var(correction=0) + absent.var(correction=0)) / 2).sqrt().clamp(min=1e-3)
    slope = ((present.mean() - absent.mean()) / spread).clamp(_LEAST_SLOPE, 10) / spread
    return torch.stack([slope, -slope * (present.mean() + absent.mean()) / 2])
