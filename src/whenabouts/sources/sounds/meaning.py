"""Which classes of sound a query means, by the sentence model."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.words import is_content, split_words, stem
from whenabouts.sources.sounds.classes import BACKGROUND, any_sound, wordings_of
from whenabouts.sources.sounds.wording import bare, may_be_a_thing, seems_to_happen, sound_words, telling_words

_HEARING = ("the sound of something", "a loud noise is heard", "listening to a noise")
_SEEING = ("a picture of something", "an object is seen", "looking at a photo")
_OTHER_WORD, _SAME_WORD = 0.3, 0.8  # cosines of a query's word to the nearest in a class's wordings
_PER_UNHEARD_WORD = 0.05  # taken from a class's cosine
_NEARNESS = 0.08  # a class that fits this much less than the best counts about a third
_CLEARLY_HEARD = 0.4  # of all the classes, one nearly always scores a little


class Signs(NamedTuple):
    """Of whether hearing the best class answers the query."""

    cosine: float  # to the nearest of its wordings
    unheard_words: float  # as "red" in "a red car"
    has_sound_word: float
    shares_sound_word: float  # with its wordings
    leaning: float  # towards hearing and away from seeing
    happens: float


# Log odds, from a logistic regression on the tuning wordings of benchmarks/accuracy/sound_wordings.toml and on the
# sentences of `reels-train`, `cameras` and `charades`. One of those that also tells of a sound was a quarter right.
_PER_SIGN = Signs(cosine=10.5, unheard_words=-0.5, has_sound_word=0.8, shares_sound_word=0.8, leaning=2.2, happens=1.3)
_BIAS = -8.0


class Meaning(NamedTuple):
    chance: float  # that the query asks for one of these sounds
    weights: Floats  # (classes,) 1 for the best
    is_only_sound: bool  # it tells of a sound, and of nothing that must be seen
    floor: float = 0  # no lower score counts


class SoundClasses:
    def __init__(self, labels: tuple[str, ...], encoder: Encoder) -> None:
        self._encoder, self._any_sound = encoder, any_sound(labels)
        wordings = [[] if label in BACKGROUND else list(map(bare, wordings_of(label))) for label in labels]
        self._wordings = _Texts(wordings, encoder)
        self._words = _Texts([list(filter(is_content, split_words(" ".join(own)))) for own in wordings], encoder)
        self._leaning = encoder.kept_vectors(_HEARING).mean(axis=0) - encoder.kept_vectors(_SEEING).mean(axis=0)
        self.meaning = lru_cache(maxsize=256)(self._meaning)

    def _meaning(self, event: str) -> Meaning:
        sounding, unheard = sound_words(event), {word: self._unheard(word) for word in telling_words(event)}
        if sounding and not unheard:  # as in "was there any noise?"
            return Meaning(1.0, self._any_sound, True, _CLEARLY_HEARD)
        vector = self._encoder.encode_text([bare(event)])[0]
        fits = (cosines := self._wordings.nearest(vector)) - _PER_UNHEARD_WORD * sum(unheard.values())
        best = fits.argmax()
        to_see = [own[best] for word, own in unheard.items() if word not in sounding]
        shared = max((1 - own[best] for word, own in unheard.items() if word in sounding), default=0)
        leaning = vector @ self._leaning
        signs = Signs(cosines[best], sum(to_see), bool(sounding), shared, leaning, seems_to_happen(event))
        odds = np.dot(signs, _PER_SIGN) + _BIAS
        is_only_sound = odds > 0 and max(to_see, default=0) < 0.5 and not all(map(may_be_a_thing, sounding))
        return Meaning(float(1 / (1 + np.exp(-odds))), np.exp((fits - fits[best]) / _NEARNESS), bool(is_only_sound))

    def _unheard(self, word: str) -> Floats:
        """(classes,) from 0 where a class's wordings have the word, to 1 where they have nothing like it."""
        cosines = self._words.nearest(self._encoder.encode_text([word])[0], same=self._words.stems == stem(word))
        return np.clip((_SAME_WORD - cosines) / (_SAME_WORD - _OTHER_WORD), 0, 1)


class _Texts:
    """Some for each class."""

    def __init__(self, texts: list[list[str]], encoder: Encoder) -> None:
        distinct = sorted({text for own in texts for text in own})
        self._vectors, self._count = encoder.kept_vectors(distinct), len(texts)
        self._classes = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        self._rows = np.searchsorted(distinct, [text for own in texts for text in own])
        self._texts = distinct

    @cached_property
    def stems(self) -> np.ndarray:
        return np.array(list(map(stem, self._texts)))

    def nearest(self, vector: Floats, same: np.ndarray | bool = False) -> Floats:
        """(classes,) the highest cosine to a class's texts. For those marked as the `same`, it is 1."""
        cosines = np.full(self._count, -1, np.float32)
        np.maximum.at(cosines, self._classes, np.where(same, 1, self._vectors @ vector)[self._rows])
        return cosines
