"""A decoder and a loss of one's own, for a recipe to name. docs/reference/edvtg.md has what they are given."""

import torch
from torch import nn


class StateOnly(nn.Module):
    """Reads the interval from the <INT> state alone."""

    def __init__(self, settings, language_width, frame_width):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(language_width, settings.width), nn.GELU(), nn.Linear(settings.width, 2))

    def forward(self, given):
        spans = self.layers(given.state).sigmoid()[:, None]  # one guess for each query
        return spans, torch.zeros_like(spans[..., 0])


def squared_error(guesses, truth):
    errors = (guesses.spans - truth[:, None]).square().sum(dim=-1)
    return (guesses.log_probs.exp() * errors).sum(dim=-1)
