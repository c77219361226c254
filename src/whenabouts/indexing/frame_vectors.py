"""Holds the vectors of a video's frames. Where two frames' vectors are alike, those between them are not encoded."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from whenabouts.core.types import Floats, Pixels, unit

_LEAST_COSINE, _LEAST_COSINE_ACROSS_SEVERAL = 0.85, 0.92  # a cut within one scene stays below the first


class FrameVectors:
    def __init__(self) -> None:
        self._vectors: dict[int, Floats] = {}  # by the frame's place
        self._waiting: dict[int, Pixels] = {}
        self._known: dict[int, Floats] = {}  # of waiting frames

    def set(self, place: int, vector: Floats) -> None:
        self._vectors[place] = vector
        self._waiting.pop(place, None)
        self._known.pop(place, None)

    def defer(self, place: int, pixels: Pixels, known: Floats | None = None) -> None:
        """A `known` vector only saves encoding. It is not used where the frame's would be interpolated."""
        self._waiting[place] = pixels
        if known is not None:
            self._known[place] = known

    def settle(self, encode: Callable[[Iterable[Pixels]], Sequence[Floats]]) -> None:
        """Each run of deferred frames must have a vector on both sides. One that cannot be interpolated is halved."""
        while self._waiting:
            middles = []
            for run in np.split(places := np.sort(list(self._waiting)), np.flatnonzero(np.diff(places) > 1) + 1):
                before, after = self._vectors[run[0] - 1], self._vectors[run[-1] + 1]
                if before @ after < (_LEAST_COSINE if len(run) == 1 else _LEAST_COSINE_ACROSS_SEVERAL):
                    middles.append(run[len(run) // 2])
                    continue
                for steps, place in enumerate(run, 1):
                    self.set(place, unit(before * (len(run) + 1 - steps) + after * steps))
            new = [place for place in middles if place not in self._known]
            vectors = self._known | dict(zip(new, encode([self._waiting[place] for place in new]), strict=True))
            for place in middles:
                self.set(place, vectors[place])

    def stacked(self) -> Floats:
        return np.stack([self._vectors[place] for place in range(len(self._vectors))])
