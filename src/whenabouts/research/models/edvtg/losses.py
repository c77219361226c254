"""The grounding losses. Each takes a decoder's guesses and the truth (queries, 2), and gives (queries,).

The truth is a centre and a width. A width of 0 marks an instant, of which only the centre is known.
"""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from whenabouts.core.imports import import_named
from whenabouts.research.models.edvtg.intervals import Guesses, generalised_iou, iou
from whenabouts.research.models.edvtg.settings import LANGUAGE_LOSSES

Loss = Callable[[Guesses, Tensor], Tensor]

_SHARPNESS = 20.0  # a span whose IoU is 0.05 lower is a target 1/e as much


def l1(guesses: Guesses, truth: Tensor) -> Tensor:
    """Equation 5's first term."""
    centre, width = (guesses.spans - truth[:, None]).abs().unbind(-1)
    return _expected(guesses, centre + width * _is_interval(truth))


def giou(guesses: Guesses, truth: Tensor) -> Tensor:
    """Equation 5's second term, which the paper prints as gIoU and means as 1 - gIoU."""
    return _expected(guesses, (1 - generalised_iou(guesses.spans, truth[:, None])) * _is_interval(truth))


def likelihood(guesses: Guesses, truth: Tensor) -> Tensor:
    """Ours: cross-entropy with the guesses that are near the truth."""
    off_centre = (guesses.spans[..., 0] - truth[:, :1]).abs()
    nearness = torch.where(_is_interval(truth), iou(guesses.spans, truth[:, None]), -4 * off_centre)
    return -((_SHARPNESS * nearness.detach()).softmax(dim=-1) * guesses.log_probs).sum(dim=-1)


def grounding_losses(weights: Mapping[str, float]) -> dict[str, Loss]:
    built_in: dict[str, Loss] = {"l1": l1, "giou": giou, "likelihood": likelihood}
    return {
        name: built_in.get(name) or import_named(name)
        for name, weight in weights.items()
        if weight and name not in LANGUAGE_LOSSES
    }


def _expected(guesses: Guesses, costs: Tensor) -> Tensor:
    return (guesses.log_probs.exp() * costs).sum(dim=-1)


def _is_interval(truth: Tensor) -> Tensor:
    return truth[:, 1:] > 0
