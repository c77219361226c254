"""Token sequences that share their beginnings, and the rows in which a language model takes them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROOT = -1


class PrefixTree:
    """Nodes are numbered as they are added, so a parent comes before its children."""

    def __init__(self) -> None:
        self.nodes: dict[tuple[int, int], int] = {}  # by their parent and token

    def __len__(self) -> int:
        return len(self.nodes)

    def add(self, tokens: Iterable[int], node: int = _ROOT) -> int:
        """After that node. Gives the last token's."""
        for token in tokens:
            node = self.nodes.setdefault((node, token), len(self.nodes))
        return node


class Rows(NamedTuple):
    ids: NDArray[np.int64]  # (rows, length)
    positions: NDArray[np.int64]
    mask: NDArray[np.bool_]  # (rows, length, length)
    first_places: list[int]  # of each tree, in the flattened rows


def arrange(trees: Sequence[PrefixTree], share_rows: bool) -> Rows:
    """With `share_rows`, the trees are dealt out over a few rows of about equal length, so that little is padding."""
    sizes, starts = [len(tree) for tree in trees], [(0, 0)] * len(trees)
    used = [0] * (sum(sizes) // max(sizes) if share_rows else len(trees))
    for number in sorted(range(len(trees)), key=lambda at: -sizes[at]):
        row = used.index(min(used))
        starts[number] = row, used[row]
        used[row] += sizes[number]
    length = max(used)
    places = [row * length + first for row, first in starts]

    ids, mask = np.zeros((len(used), length), np.int64), np.tile(np.eye(length, dtype=bool), (len(used), 1, 1))
    for tree, place in zip(trees, places, strict=True):
        row, first = divmod(place, length)
        for (parent, token), node in tree.nodes.items():
            ids[row, first + node] = token
            if parent != _ROOT:
                mask[row, first + node] |= mask[row, first + parent]
    return Rows(ids, mask.sum(axis=2) - 1, mask, places)
