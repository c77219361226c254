"""Tells a token where in the window it is."""

import torch
from torch import Tensor, nn

_WAVES = 12


class Positions(nn.Linear):
    def __init__(self, width: int) -> None:
        super().__init__(2 * _WAVES + 1, width)

    def forward(self, input: Tensor) -> Tensor:
        """input: (...) fractions from 0 to 1."""
        half_turns = torch.logspace(0, 5, _WAVES, base=2, device="cpu").to(input.device)  # Apple GPUs lack it
        angles = torch.pi * input[..., None] * half_turns
        waves = torch.cat([4 * input[..., None] - 2, angles.sin(), angles.cos()], dim=-1)
        return super().forward(waves.to(self.weight.dtype))

    def evenly(self, count: int) -> Tensor:
        return self.forward((torch.arange(count, device=self.weight.device) + 0.5) / count)
