"""How well texts fit the crops, the empty scenes and the frames of a fixed camera, in the encoder's logits."""

from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Floats
from whenabouts.encoders.background_sentences import camera_sentences
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.subjects import category, meaning_stems
from whenabouts.sources.shots.measures import soft_maximum

_SOFTNESS = 1.5  # logits: sentences this close to the best one count too
_USUAL_SOFTNESS = 3.0


class Pictures:
    def __init__(self, vectors: Floats, encoder: Encoder) -> None:
        self.vectors, self.encoder = vectors, encoder

    @cached_property
    def logits(self) -> Floats:
        """(pictures, camera sentences)"""
        return np.asarray(self.encoder.logit_scale * (self.vectors @ self.encoder.camera_background.T))

    @cached_property
    def usual(self) -> Floats:
        """What each picture fits anyway."""
        return np.asarray(soft_maximum(self.logits, _USUAL_SOFTNESS) - _USUAL_SOFTNESS * np.log(self.logits.shape[1]))

    def fit(self, text: str) -> Floats:
        return np.asarray(self.encoder.logit_scale * (self.vectors @ self.encoder.encode_query(text)))

    def evidence(self, text: str) -> Floats:
        return self.fit(text) - self.usual

    def margin(self, text: str) -> Floats:
        """Over the camera sentences. For "a car", "a red car" counts for it, "a bus" against, "a vehicle" neither."""
        narrower, rivals = _standing(text)
        ours = np.column_stack([self.fit(text), self.logits[:, narrower]])
        return soft_maximum(ours, _SOFTNESS) - soft_maximum(self.logits[:, rivals], _SOFTNESS)

    def category_odds(self, name: str) -> Floats:
        members = _categories() == name
        return soft_maximum(self.logits[:, members], _SOFTNESS) - soft_maximum(self.logits[:, ~members], _SOFTNESS)

    def best_of(self, *sentences: str) -> Floats:
        """Of these camera sentences."""
        return soft_maximum(self.logits[:, list(map(list(camera_sentences()).index, sentences))], _SOFTNESS)


@lru_cache(maxsize=256)
def _standing(text: str) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    stems, others = meaning_stems(text), list(map(meaning_stems, camera_sentences()))
    narrower = np.array([bool(stems) and stems <= one for one in others])
    return narrower, ~narrower & ~np.array([one <= stems | {category(text)} for one in others])


@cache
def _categories() -> np.ndarray:
    return np.array(list(camera_sentences().values()))
