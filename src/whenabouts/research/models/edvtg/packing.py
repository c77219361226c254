"""Lays examples out as rows of tokens.

Ours: the passes that see the same frames are merged into a prefix tree, so that what they have in common is computed
once. A mask shows each token only its ancestors, and its position is its depth, so each pass is computed as if it stood
alone. A cached prefix would do the same, but is silently wrong under gradient checkpointing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from whenabouts.research.models.edvtg.examples import Example, Pass
from whenabouts.research.models.edvtg.prefix_tree import PrefixTree, arrange
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.vocabulary import VIDEO, Vocabulary

_LARGEST_SHARED = 400  # tokens. Attention's cost grows with the square of a row.


@dataclass(frozen=True)
class Batch:
    """Passes and queries are numbered through the whole batch. A place is an index into the flattened rows."""

    features: Tensor  # (views, frames, patches, width), each once
    example_view: Tensor  # (examples,)
    edges: Tensor  # (examples, cells + 1)

    cues: Tensor  # (queries, cells, cues)
    starts: Tensor  # (queries, 2)
    log_odds: Tensor  # (queries,)
    truth: Tensor  # (queries, 2) centre and width

    pass_example: Tensor  # (passes,)
    pass_rank: Tensor  # (passes,) among those of its example
    pass_enriched: Tensor  # (passes,)

    ids: Tensor  # (rows, length)
    positions: Tensor  # (rows, length)
    mask: Tensor  # (rows, length, length), true to attend
    tree_view: Tensor  # (trees,) in the order in which they lie in the rows

    token_pass: Tensor  # (tokens,) of the replies that are taught, as are the rest
    token_query: Tensor
    token_place: Tensor
    previous: Tensor  # the place whose state is to predict it

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in vars(self).values()))


def pack(examples: Sequence[Example], vocabulary: Vocabulary, video_tokens: int, settings: EdVtgSettings) -> Batch:
    """Unless `settings.packed`, each pass has a row of its own, as in the paper."""
    views = [example.view for example in examples]
    features, example_view = _distinct([view.features for view in views])
    trees: list[PrefixTree] = []
    tree_view: list[int] = []
    latest: dict[int, int] = {}  # each view's tree
    passes: list[tuple[int, int, float]] = []
    taught: list[tuple[int, int, int, int, int]] = []
    first_query = 0
    for number, (example, view) in enumerate(zip(examples, example_view, strict=True)):
        for rank, reply in enumerate(example.passes):
            if not settings.packed or view not in latest or (not rank and len(trees[latest[view]]) > _LARGEST_SHARED):
                latest[view] = len(trees)
                trees.append(PrefixTree())
                tree_view.append(view)
            tree = trees[latest[view]]
            node = tree.add(spread_video(example.prompt, video_tokens))
            for query, token, is_taught in _tokens(reply, vocabulary, settings.constrained):
                before, node = node, tree.add([token], node)
                if is_taught:
                    taught.append((len(passes), first_query + query, latest[view], node, before))
            passes.append((number, rank, reply.enriched))
        first_query += len(example.spans)

    rows = arrange(trees, share_rows=settings.packed)
    token_pass, token_query, token_tree, nodes, previous = torch.tensor(taught).unbind(-1)
    first_places = torch.tensor(rows.first_places)[token_tree]
    pass_example, pass_rank, pass_enriched = (torch.tensor(column) for column in zip(*passes, strict=True))
    spans = [span for example in examples for span in example.spans]
    return Batch(
        torch.stack(features),
        torch.tensor(example_view),
        torch.stack([view.edges for view in views]),
        torch.cat([view.cues for view in views]),
        torch.cat([view.starts for view in views]),
        torch.cat([view.log_odds for view in views]),
        torch.tensor([(span.middle, span.length) if span else (0, 0) for span in spans], dtype=torch.float32),
        pass_example,
        pass_rank,
        pass_enriched,
        ids=torch.from_numpy(rows.ids),
        positions=torch.from_numpy(rows.positions),
        mask=torch.from_numpy(rows.mask),
        tree_view=torch.tensor(tree_view)[np.argsort(rows.first_places)],
        token_pass=token_pass,
        token_query=token_query,
        token_place=first_places + nodes,
        previous=first_places + previous,
    )


def spread_video(prompt: Sequence[int], video_tokens: int) -> list[int]:
    at = prompt.index(VIDEO)
    return [*prompt[:at], *[VIDEO] * video_tokens, *prompt[at + 1 :]]


def _tokens(reply: Pass, vocabulary: Vocabulary, constrained: bool) -> Iterator[tuple[int, int, bool]]:
    """Each with its query, and whether it is taught."""
    for query, answer in enumerate(reply.answers):
        yield from ((query, token, True) for token in answer)
        # Taught to say "end of line", h_int soon holds little else. Only free generation needs that.
        ending = vocabulary.newline if query + 1 < len(reply.answers) else () if constrained else vocabulary.end
        yield from ((query, token, not constrained) for token in ending)


def _distinct(tensors: Sequence[Tensor]) -> tuple[list[Tensor], list[int]]:
    """And which of them each one is."""
    distinct: list[Tensor] = []
    numbers = []
    for tensor in tensors:
        numbers.append(next((at for at, one in enumerate(distinct) if one.equal(tensor)), len(distinct)))
        if numbers[-1] == len(distinct):
            distinct.append(tensor)
    return distinct, numbers
