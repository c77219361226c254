"""Lays examples out as rows of tokens.

Ours: a row holds the prompt once and then every pass. A mask hides the passes from each other and their positions
restart, so each is computed as if it stood alone. A cached prompt would do the same, but is silently wrong under
gradient checkpointing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from whenabouts.models.edvtg.examples import Example
from whenabouts.models.edvtg.settings import EdVtgSettings
from whenabouts.models.edvtg.vocabulary import VIDEO, Vocabulary

PROMPT = -1  # as a token's pass
_PADDING = -2
_UNTAUGHT = -1


@dataclass(frozen=True)
class Batch:
    """Passes and queries are numbered through the whole batch."""

    features: Tensor  # (examples, frames, patches, width)
    edges: Tensor  # (examples, cells + 1)

    cues: Tensor  # (queries, cells, cues)
    starts: Tensor  # (queries, 2)
    log_odds: Tensor  # (queries,)
    truth: Tensor  # (queries, 2) centre and width

    pass_example: Tensor  # (passes,)
    pass_rank: Tensor  # (passes,) among those of its example
    pass_enriched: Tensor  # (passes,)

    row_example: Tensor  # (rows,)
    ids: Tensor  # (rows, length), as are the rest
    positions: Tensor
    token_pass: Tensor
    token_query: Tensor
    previous: Tensor  # the column whose state is taught to predict this token; below 0 for none

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in vars(self).values()))

    @property
    def mask(self) -> Tensor:
        """(rows, length, length): a token sees the prompt, and what is before it in its own pass."""
        seen, seeing = self.token_pass[:, None, :], self.token_pass[:, :, None]
        return ((seen == PROMPT) | (seen == seeing)).tril()


def pack(examples: Sequence[Example], vocabulary: Vocabulary, video_tokens: int, settings: EdVtgSettings) -> Batch:
    """Unless `settings.packed`, each pass has a row of its own, as in the paper."""
    rows: list[tuple[int, list[tuple[int, int, int, int, int]]]] = []
    passes: list[tuple[int, int, float]] = []
    first_query = 0
    for number, example in enumerate(examples):
        prompt = spread_video(example.prompt, video_tokens)
        for rank, reply in enumerate(example.passes):
            if rank == 0 or not settings.packed:
                rows.append((number, [(token, at, PROMPT, 0, _UNTAUGHT) for at, token in enumerate(prompt)]))
            row, position = rows[-1][1], len(prompt)
            for query, answer in enumerate(reply.answers):
                ending = vocabulary.newline if query + 1 < len(reply.answers) else vocabulary.end
                for at, token in enumerate(answer + ending):
                    follows = (position if position == len(prompt) else len(row)) - 1
                    # Taught to say "end of line", h_int soon holds little else. Only free generation needs that.
                    if settings.constrained and at >= len(answer):
                        follows = _UNTAUGHT
                    row.append((token, position, len(passes), first_query + query, follows))
                    position += 1
            passes.append((number, rank, reply.enriched))
        first_query += len(example.spans)

    table = pad_sequence([torch.tensor(row) for _, row in rows], batch_first=True, padding_value=_PADDING)
    ids, positions, token_pass, token_query, previous = table.unbind(-1)
    pass_example, pass_rank, pass_enriched = (torch.tensor(column) for column in zip(*passes, strict=True))
    views = [example.view for example in examples]
    spans = [span for example in examples for span in example.spans]
    return Batch(
        torch.stack([view.features for view in views]),
        torch.stack([view.edges for view in views]),
        torch.cat([view.cues for view in views]),
        torch.cat([view.starts for view in views]),
        torch.cat([view.log_odds for view in views]),
        torch.tensor([(span.middle, span.length) if span else (0, 0) for span in spans], dtype=torch.float32),
        pass_example,
        pass_rank,
        pass_enriched,
        row_example=torch.tensor([number for number, _ in rows]),
        ids=ids.masked_fill(token_pass == _PADDING, 0),
        positions=positions.clamp(min=0),
        token_pass=token_pass,
        token_query=token_query,
        previous=previous,
    )


def spread_video(prompt: Sequence[int], video_tokens: int) -> list[int]:
    at = prompt.index(VIDEO)
    return [*prompt[:at], *[VIDEO] * video_tokens, *prompt[at + 1 :]]
