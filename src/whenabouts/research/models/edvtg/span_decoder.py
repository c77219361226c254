"""Ours: a decoder that weighs every run of cells.

It can keep two readings apart where a regression would answer between them, and its ends fall on cuts. Before any
training it answers with the starting span.
"""

import torch
from torch import nn

from whenabouts.research.models.edvtg.decoder import DecoderInput, Trunk
from whenabouts.research.models.edvtg.intervals import Guesses, iou
from whenabouts.research.models.edvtg.settings import DecoderSettings

_START_PULL = 12.0  # log odds for each unit of IoU with the starting span, at first
_BUMPS = 8  # for each of a span's start, end and width
_INSIDE_SCALE = 16.0  # a window's worth of cells counts as this many logits


class SpanDecoder(nn.Module):
    def __init__(self, settings: DecoderSettings, language_width: int, frame_width: int) -> None:
        super().__init__()
        self.trunk = Trunk(settings, language_width, frame_width, has_cells=True)
        self.of_cell = nn.Linear(settings.width, 3)  # that the span starts here, ends here, covers this
        self.of_query = nn.Linear(settings.width, 1 + 3 * _BUMPS)
        self._pull = _START_PULL * settings.starting_span
        for parameter in (*self.of_cell.parameters(), *self.of_query.parameters()):
            nn.init.zeros_(parameter)

    @property
    def is_untrained(self) -> bool:
        return not (self.of_cell.weight.any() or self.of_query.weight.any())

    def forward(self, given: DecoderInput) -> Guesses:
        edges, states = given.edges.float(), self.trunk(given)
        cells = edges.shape[1] - 1
        first, last = torch.triu_indices(cells, cells, device=edges.device)
        begins, ends = edges[:, first], edges[:, last + 1]  # (queries, spans)
        spans = torch.stack([(begins + ends) / 2, ends - begins], dim=-1)

        starts_here, ends_here, covers = self.of_cell(states[:, -cells:]).float().unbind(-1)
        covered = nn.functional.pad((covers * edges.diff() * _INSIDE_SCALE).cumsum(dim=1), (1, 0))
        logits = starts_here[:, first] + ends_here[:, last] + covered[:, last + 1] - covered[:, first]

        # Where such an event tends to be and how long it lasts, as smooth functions of the span.
        trust, habits = self.of_query(states[:, 0]).float().split([1, 3 * _BUMPS], dim=-1)
        measures = torch.stack([begins, ends, (ends - begins).sqrt()], dim=-1)[..., None] * (_BUMPS - 1)
        bumps = (-((measures - torch.arange(_BUMPS, device=edges.device)) ** 2)).exp().flatten(2)
        logits = logits + (bumps @ habits[..., None])[..., 0]

        logits = logits + self._pull * (1 + trust) * iou(spans, given.start.float()[:, None])
        return Guesses(spans, logits.log_softmax(dim=-1))
