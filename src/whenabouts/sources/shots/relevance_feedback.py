"""Enriches a query with what its right and wrong examples show, as Rocchio (1971) did for documents.

The result is one direction among the frames' vectors, so the scan of a large library can use it too.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whenabouts.core.examples import Example, Examples
from whenabouts.core.odds import all_log_odds, probabilities
from whenabouts.core.types import Floats, Moment, Span, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.searched import Searched

# Log odds, fitted to the keywords of `reels-train`: for a cosine of 1 to the examples, and for each logit of the words.
_PER_LIKED, _PER_UNLIKED, _PER_LOGIT = 8.0, 7.0, 0.6
_EXPECTED_FIT = 0.7  # of the examples' own fit to the words: a moment with that much neither gains nor loses
_LEAST_SPREAD = 0.1


class Leaning(NamedTuple):
    direction: Floats
    offset: float

    def odds(self, pictures: Floats) -> Floats:
        """What each gains."""
        return np.asarray(pictures @ self.direction - self.offset)


@lru_cache(maxsize=8)  # asked again for each video
def leaning_of(examples: Examples, words: str, searched: Searched, encoder: Encoder) -> Leaning:
    mean = searched.mean
    spread = max(1 - float(mean @ mean), _LEAST_SPREAD**2) ** 0.5

    def towards(some: Sequence[Example]) -> Floats:
        """One example is weaker evidence than several that agree."""
        return np.asarray(sum((unit(one.vector - mean) for one in some), 0 * mean) / (len(some) + 1) / spread)

    direction, expected = _PER_LIKED * towards(examples.liked) - _PER_UNLIKED * towards(examples.unliked), 0.0
    if words:
        own = _PER_LOGIT * encoder.logit_scale * (encoder.encode_query(words) - encoder.rivals.mean(axis=0))
        fits = [(one.vector - mean) @ own for one in examples.liked or examples.unliked]
        direction, expected = direction + own, _EXPECTED_FIT * max(float(np.mean(fits)), 0)
    return Leaning(direction.astype(np.float32), float(mean @ direction) + expected)


def mean_frame(edges: Floats, vectors: Floats, span: Span) -> Floats:
    first = min(max(int(np.searchsorted(edges, span.start, "right")) - 1, 0), len(vectors) - 1)
    stop = min(max(int(np.searchsorted(edges, span.end)), first + 1), len(vectors))
    shares = np.diff(edges[first : stop + 1].clip(span.start, span.end)) + 1e-6
    return np.asarray((shares / shares.sum()).astype(np.float32) @ vectors[first:stop])


def picture_of(edges: Floats, vectors: Floats, span: Span) -> Floats:
    """What a verdict on a span is about. A short clip is about one thing, so all of it counts too."""
    own = mean_frame(edges, vectors, span)
    return unit(own + vectors.mean(axis=0) if edges[-1] <= constants.CLIP_SECONDS else own)


def leant(moments: Sequence[Moment], leaning: Leaning, edges: Floats, vectors: Floats) -> list[Moment]:
    """In the order given."""
    if not moments:
        return []
    gains = leaning.odds(np.stack([picture_of(edges, vectors, one.span) for one in moments]))
    scores = probabilities(all_log_odds(np.array([one.score for one in moments])) + gains).round(6).clip(1e-6, 0.9999)
    return [replace(one, score=score) for one, score in zip(moments, scores.tolist(), strict=True)]
