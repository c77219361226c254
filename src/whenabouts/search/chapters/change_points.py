"""Splits a sequence of vectors where its mean changes, by optimal partitioning (Jackson et al., 2005)."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats

_USUAL_SECONDS = 600  # a longer video gets longer chapters
_LONGEST = 2000  # vectors in a part, so that the time grows only with the length


def change_points(
    vectors: Floats, edges: Sequence[float] | Floats, weights: Floats | None, penalty: float, shortest: float
) -> list[int]:
    """The first vector of each part. Vector `i` lasts from `edges[i]` to the next, and no part is under `shortest`.

    It minimises the squared distances from each part's mean, plus `penalty` for each part.
    """
    times, weights = np.asarray(edges), np.ones(len(vectors)) if weights is None else weights
    penalty *= max((times[-1] - times[0]) / _USUAL_SECONDS, 1) ** 0.5
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    sums = np.pad(np.cumsum(centred * weights[:, None], axis=0, dtype=np.float64), ((1, 0), (0, 0)))
    totals, squares = np.append(0, weights.cumsum()), np.vecdot(sums, sums)
    best, previous = np.full(len(sums), -np.inf), np.zeros(len(sums), int)
    best[0] = 0
    for stop in range(1, len(sums)):
        firsts = slice(max(stop - _LONGEST, 0), min(int(np.searchsorted(times, times[stop] - shortest, "right")), stop))
        if firsts.stop > firsts.start:
            explained = (squares[stop] - 2 * sums[firsts] @ sums[stop] + squares[firsts]) / (
                totals[stop] - totals[firsts]
            )
            gains = best[firsts] + explained - penalty
            best[stop], previous[stop] = gains.max(), firsts.start + gains.argmax()
    found = [int(previous[-1])]
    while found[-1]:
        found.append(int(previous[found[-1]]))
    return found[::-1]
