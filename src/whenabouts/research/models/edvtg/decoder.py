"""The paper's interval decoder (equation 3), and the transformer that ours shares with it."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from whenabouts.research.models.edvtg.intervals import Guesses
from whenabouts.research.models.edvtg.positions import Positions
from whenabouts.research.models.edvtg.settings import DecoderSettings
from whenabouts.research.models.edvtg.similarity_features import CUES

_MLP_WIDTHS = 256, 128
_WIDTH_PER_SPREAD = 8 / 3  # an interval has 4, but then even weights would begin where a sigmoid has no slope
_CUE_REACH = 5  # cells


@dataclass(frozen=True)
class DecoderInput:
    """A row for each query. Times are fractions of the window."""

    state: Tensor  # (queries, language width) h_int
    tokens: Tensor  # (queries, tokens, language width) T_V
    frames: Tensor  # (queries, frames, frame width)
    edges: Tensor  # (queries, cells + 1)
    cues: Tensor  # (queries, cells, cues)
    start: Tensor  # (queries, 2) the starting span's centre and width


class Trunk(nn.Module):
    """Transformer layers over G(h_int), T_V and, if there are any, a token for each cell of time."""

    def __init__(self, settings: DecoderSettings, language_width: int, frame_width: int, has_cells: bool) -> None:
        super().__init__()
        width = settings.width
        self.project_state = _projection(language_width, width)  # G
        self.project_tokens = _projection(language_width, width) if settings.video_tokens else None
        self.positions = Positions(width)
        self.read_cues = nn.Conv1d(CUES, width, _CUE_REACH, padding="same") if has_cells else None
        self.project_frames = _projection(frame_width, width) if settings.frame_tokens else None
        self.sought = _projection(language_width, width) if settings.frame_tokens else None
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, settings.heads, 4 * width, 0.0, batch_first=True, norm_first=True)
                for _ in range(settings.layers)
            ),
            nn.LayerNorm(width),
        )

    @torch.no_grad()
    def initialise_for_regression(self) -> None:
        """With positions as a plain ramp and sharper attention, it leaves the usual interval behind far sooner."""
        self.positions.weight[:, 0] *= 4
        self.positions.weight[:, 1:] = 0
        for name, weight in self.layers.named_parameters():
            if name.endswith("in_proj_weight"):
                weight[: 2 * weight.shape[1]] *= 2  # the queries and keys

    def forward(self, given: DecoderInput) -> Tensor:
        """(queries, length, width), with the query's token first and the cells' last."""
        sequence = [self.project_state(given.state)[:, None]]
        if self.project_tokens:
            sequence.append(self.project_tokens(given.tokens) + self.positions.evenly(given.tokens.shape[1]))
        if self.read_cues:
            middles = (given.edges[:, :-1] + given.edges[:, 1:]) / 2
            cells = self.read_cues(given.cues.mT).mT + self.positions(middles)
            if self.project_frames and self.sought:
                # The product shows at once whether a frame has what is sought. Attention is slow to learn that.
                frames = self.project_frames(given.frames) * (1 + 2 * self.sought(given.state)[:, None])
                nearest = (middles * frames.shape[1]).long().clamp(max=frames.shape[1] - 1)
                cells = cells + frames.take_along_dim(nearest[..., None], dim=1)
            sequence.append(cells)
        states: Tensor = self.layers(torch.cat(sequence, dim=1))
        return states


class RegressionDecoder(nn.Module):
    """Equation 3: (centre, width) = F_dec(G(h_int), T_V)."""

    def __init__(self, settings: DecoderSettings, language_width: int, frame_width: int) -> None:
        super().__init__()
        has_cells = settings.frame_tokens or settings.curve or settings.starting_span or settings.pointer
        self.trunk = Trunk(settings, language_width, frame_width, has_cells)
        first, second = _MLP_WIDTHS
        last = nn.Linear(second, 2)
        self.mlp = nn.Sequential(nn.Linear(settings.width, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU(), last)
        self._from_start = settings.starting_span
        self.pointer = nn.Linear(settings.width, 1, bias=False) if settings.pointer else None
        if self._from_start or self.pointer:
            nn.init.zeros_(last.weight)
            nn.init.zeros_(last.bias)
        if not has_cells:
            self.trunk.initialise_for_regression()

    def forward(self, given: DecoderInput) -> Guesses:
        states = self.trunk(given)
        logits = self.mlp(states[:, 0]).float()
        if self.pointer:
            weights = self.pointer(states[:, -given.cues.shape[1] :])[..., 0].float().softmax(dim=-1)
            logits = logits + _covered(weights, given.edges.float()).logit(eps=0.01)
        elif self._from_start:
            logits = logits + given.start.float().logit(eps=0.01)
        return Guesses(logits.sigmoid()[:, None], logits.new_zeros(len(logits), 1))


def _covered(weights: Tensor, edges: Tensor) -> Tensor:
    """Ours: the centre and width of the cells that are pointed at. The MLP then only has to correct them."""
    middles = (edges[:, :-1] + edges[:, 1:]) / 2
    centre = (weights * middles).sum(dim=-1)
    spread = (weights * (middles - centre[:, None]).abs()).sum(dim=-1)
    return torch.stack([centre, _WIDTH_PER_SPREAD * spread], dim=-1)


def _projection(width: int, new_width: int) -> nn.Module:
    # Language models' states differ a hundredfold in size.
    return nn.Sequential(nn.LayerNorm(width, elementwise_affine=False), nn.Linear(width, new_width))
