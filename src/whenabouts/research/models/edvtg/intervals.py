"""Arithmetic on intervals, each a centre and a width in the last dimension."""

from typing import NamedTuple

import torch
from torch import Tensor

_LIKELIEST = 256


class Guesses(NamedTuple):
    """What a decoder gives. The paper's has one guess for each query."""

    spans: Tensor  # (queries, guesses, 2)
    log_probs: Tensor  # (queries, guesses)

    def best(self) -> Tensor:
        """(queries, 2): of the likeliest guesses, the one with the highest expected IoU."""
        log_probs, likeliest = self.log_probs.topk(min(_LIKELIEST, self.log_probs.shape[1]))
        rows = torch.arange(len(likeliest), device=likeliest.device)
        spans = self.spans[rows[:, None], likeliest]
        expected = (iou(spans[:, :, None], self.spans[:, None]) * self.log_probs.exp()[:, None]).sum(dim=-1)
        return spans[rows, (expected + 1e-9 * log_probs).argmax(dim=1)]


def iou(one: Tensor, other: Tensor) -> Tensor:
    overlap, union, _ = _lengths(one, other)
    return overlap / union


def generalised_iou(one: Tensor, other: Tensor) -> Tensor:
    overlap, union, hull = _lengths(one, other)
    return overlap / union - (hull - union) / hull


def _lengths(one: Tensor, other: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    (centre, width), (other_centre, other_width) = one.unbind(-1), other.unbind(-1)
    hull = torch.maximum((centre - other_centre).abs() + (width + other_width) / 2, torch.maximum(width, other_width))
    overlap = (width + other_width - hull).clamp(min=0)
    return overlap, (width + other_width - overlap).clamp(min=1e-6), hull.clamp(min=1e-6)
