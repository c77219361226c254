"""A sentence made ready for a fixed camera's pictures, with the sentences that it must fit better than."""

from functools import cached_property, lru_cache

import numpy as np

from whenabouts.core.types import Floats, unit
from whenabouts.encoders.background_sentences import camera_sentences
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.colours import recoloured
from whenabouts.query.subjects import CATEGORY_NAMES, category, is_category, meaning_stems, names_only_a_person
from whenabouts.sources.shots.camera import constants
from whenabouts.sources.shots.constants import BACKGROUND_SOFTNESS
from whenabouts.sources.shots.measures import margins, soft_maximum
from whenabouts.sources.shots.sought import described


class Description:
    """Its methods take the two parts of `Pictures`, and give (pictures,) in the encoder's logits."""

    def __init__(self, sentence: str, encoder: Encoder) -> None:
        self.sentence, self._encoder = sentence, encoder
        self.category, stems = category(sentence), meaning_stems(sentence)
        self.is_category = is_category(sentence)
        self.is_of_visits = names_only_a_person(sentence)
        others = list(map(meaning_stems, camera_sentences()))
        self._members = np.array([one == self.category for one in camera_sentences().values()])
        # For "a car", "a red car" speaks for it, "a bus" against it, and "a vehicle" neither way.
        self._narrower = np.array([bool(stems) and stems <= one for one in others]) | self._members & self.is_category
        self._rivals = ~self._narrower & ~np.array([one <= stems | {self.category} for one in others])
        self._vector = encoder.encode_query(sentence)

    def evidence(self, pictures: Floats, others: Floats) -> Floats:
        """Above what such a picture fits anyway."""
        usual = soft_maximum(others, BACKGROUND_SOFTNESS) - BACKGROUND_SOFTNESS * np.log(others.shape[1])
        return np.asarray(self._encoder.logit_scale * (pictures @ self._vector) - usual)

    def margin(self, pictures: Floats, others: Floats) -> Floats:
        """Over its rivals among the camera sentences."""
        return self._odds(pictures @ self._vector, others[:, self._narrower], others[:, self._rivals])

    def category_odds(self, pictures: Floats, others: Floats) -> Floats:
        """That its subject's category is in the picture. 0 if it has none."""
        if not self.category:
            return np.zeros(len(pictures))
        name = self._encoder.encode_query(CATEGORY_NAMES[self.category])
        return self._odds(pictures @ name, others[:, self._members], others[:, ~self._members])

    def specificity(self, difference: Floats) -> float:
        """The cosine of what sets a picture apart, and what sets the sentence apart."""
        return float(unit(difference) @ unit(self._vector - self._encoder.camera_background.mean(axis=0)))

    def over_all_rivals(self, pictures: Floats) -> tuple[Floats, Floats]:
        """The margins of the sentence, and of its subject alone, over the rivals that a shot has."""
        whole, *parts = margins(pictures, described(self.sentence, self._encoder), self._encoder)
        return whole, parts[0] if parts else whole

    def over_recoloured(self, picture: Floats) -> float:
        own, *others = self._encoder.logit_scale * (self._recoloured @ picture)
        return float(own - max(others, default=own))

    @cached_property
    def _recoloured(self) -> Floats:
        return self._encoder.encode_text([self.sentence, *recoloured(self.sentence)])

    def _odds(self, cosines: Floats, alike: Floats, rivals: Floats) -> Floats:
        ours = np.column_stack([self._encoder.logit_scale * cosines, alike])
        return soft_maximum(ours, constants.RIVAL_SOFTNESS) - soft_maximum(rivals, constants.RIVAL_SOFTNESS)


describe = lru_cache(maxsize=256)(Description)
