"""The training loss: equation 4 for the words, 5 for the intervals, and 6 for the choice between passes."""

import torch
from torch import Tensor, nn

from whenabouts.research.models.edvtg.decoder import DecoderInput
from whenabouts.research.models.edvtg.front_ends import VideoTokens
from whenabouts.research.models.edvtg.losses import grounding_losses
from whenabouts.research.models.edvtg.network import Network
from whenabouts.research.models.edvtg.packing import Batch
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.vocabulary import New
from whenabouts.research.models.trainable import LOSS

MIL_CHOSE_ENRICHMENT = "mil_chose_enrichment"


class Objective(nn.Module):
    def __init__(self, network: Network, settings: EdVtgSettings) -> None:
        super().__init__()
        self.network = network
        self._weights, self._margin = settings.losses, settings.mil_margin
        self._grounds_all = settings.mil_grounds_all
        self._grounding_losses = grounding_losses(settings.losses) if network.decoder else {}

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """Each figure is (examples,). An example's losses are means over its own tokens and queries."""
        batch = batch.to(self.network.language.new_head.device)
        video = self.network.watch(batch.features)
        embeddings = self.network.embed(batch.ids, video.tokens[batch.tree_view])
        states = self.network.language(embeddings, batch.mask, batch.positions).flatten(0, 1)

        of_passes = self._grounding(batch, video, states)
        allowance = self._margin * batch.pass_enriched.nan_to_num()
        chosen = choose_passes(self._weighted(of_passes, allowance) - allowance, batch)
        parts = {
            name: _means(losses, batch.pass_example, len(chosen)) if self._grounds_all else losses[chosen]
            for name, losses in of_passes.items()
        } | self._language(batch, states, chosen)

        had_choice = batch.pass_example.bincount() > 1
        enriched = batch.pass_enriched[chosen].where(had_choice, torch.nan)
        return {LOSS: self._weighted(parts, enriched), **parts, MIL_CHOSE_ENRICHMENT: enriched}

    def _weighted(self, losses: dict[str, Tensor], like: Tensor) -> Tensor:
        return sum((self._weights.get(name, 0) * loss for name, loss in losses.items()), torch.zeros_like(like))

    def _grounding(self, batch: Batch, video: VideoTokens, states: Tensor) -> dict[str, Tensor]:
        """Equation 5, for each pass."""
        new, count = batch.ids.flatten()[batch.token_place] - self.network.language.size, len(batch.pass_example)
        at = (new == New.INT) | (new == New.POINT)
        passes, queries = batch.token_pass[at], batch.token_query[at]
        if not len(passes):
            # Gradients of zero, since FSDP needs every process to have them for the same weights.
            weights = self.network.decoder.parameters() if self.network.decoder else ()
            zeros = sum((0 * one.sum() for one in weights), torch.zeros(count, device=states.device))
            return dict.fromkeys(self._grounding_losses, zeros)
        examples = batch.pass_example[passes]
        views = batch.example_view[examples]
        seen = states[batch.token_place[at]], video.tokens[views], video.frames[views], batch.edges[examples]
        guesses = self.network.decode(DecoderInput(*seen, batch.cues[queries], batch.starts[queries]))
        return {
            name: _means(loss(guesses, batch.truth[queries]), passes, count)
            for name, loss in self._grounding_losses.items()
        }

    def _language(self, batch: Batch, states: Tensor, chosen: Tensor) -> dict[str, Tensor]:
        """Equation 4. The output head is the costliest layer of a small model, so it sees only the chosen passes."""
        language, count = self.network.language, len(chosen)
        at = torch.isin(batch.token_pass, chosen)
        before, ids = states[batch.previous[at]], batch.ids.flatten()[batch.token_place[at]]
        examples = batch.pass_example[batch.token_pass[at]]
        present, absent = language.size + New.PRESENT, language.size + New.ABSENT
        is_flag = (ids == present) | (ids == absent)
        head_start = batch.log_odds[batch.token_query[at]] * is_flag

        logits = language.logits(before)
        logits[:, present] += head_start
        log_odds = (logits[:, present] - logits[:, absent])[is_flag]
        wrong = nn.functional.binary_cross_entropy_with_logits(
            log_odds, (ids[is_flag] == present).float(), reduction="none"
        )
        return {
            "language": _means(nn.functional.cross_entropy(logits, ids, reduction="none"), examples, count),
            "presence": _means(wrong, examples[is_flag], count),
        }


def choose_passes(losses: Tensor, batch: Batch) -> Tensor:
    """Equation 6: for each example, the pass whose grounding loss is lowest."""
    table = losses.new_full((len(batch.example_view), int(batch.pass_rank.max()) + 1), torch.inf)
    table[batch.pass_example, batch.pass_rank] = losses.detach()
    return (batch.pass_rank == 0).nonzero()[:, 0] + table.argmin(dim=1)


def _means(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """0 for a group with no values."""
    totals = torch.zeros(count, device=values.device).index_add(0, groups, values.float())
    return totals / groups.bincount(minlength=count).clamp(min=1)
