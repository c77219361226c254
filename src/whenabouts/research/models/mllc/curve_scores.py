"""Ours: what the similarity curves say for each moment, as a base and as a context.

It is added straight to a pair's score. Passed through f_V and f_s, so weak a signal is lost on a few thousand labels.
"""

import torch
from torch import Tensor, nn

from whenabouts.research.models.mllc.inputs import CLAUSES

_CUES = 7 * CLAUSES
_CURVE_NOISE, _CURVE_SCALE = 0.5, 10.0  # logits
_SENTENCE_SHARE = 0.3  # so that the weights that all sentences share are learnt first


class CurveScores(nn.Module):
    ends: Tensor
    pooling: Tensor

    def __init__(self, ends: Tensor, pooling: Tensor, regions: int, width: int) -> None:
        super().__init__()
        self.register_buffer("ends", ends, persistent=False)
        self.register_buffer("pooling", pooling, persistent=False)
        self.weigh = nn.Linear(width, regions * _CUES)
        for parameter in self.weigh.parameters():
            nn.init.zeros_(parameter)

    def forward(self, curves: Tensor, sentences: Tensor) -> Tensor:
        """(windows, moments, regions). The sentence chooses how much each cue counts."""
        weights: Tensor = self.weigh(_SENTENCE_SHARE * sentences).unflatten(-1, (-1, _CUES))
        return self._cues(curves) @ weights.mT

    def _cues(self, curves: Tensor) -> Tensor:
        """(windows, moments, cues): each curve inside a moment, outside it, and on both sides of its ends."""
        relief = (curves - curves.mean(dim=1, keepdim=True)) / (curves.std(dim=1, keepdim=True) + _CURVE_NOISE)
        outside = (self.pooling == 0) / (self.pooling == 0).sum(dim=1, keepdim=True).clamp(min=1)
        padded, (first, last) = nn.functional.pad(relief, (0, 0, 1, 1)), self.ends.T
        around = [padded[:, at] for at in (first, first + 1, last + 1, last + 2)]
        return torch.cat([self.pooling @ relief, outside @ relief, *around, self.pooling @ curves / _CURVE_SCALE], -1)
