"""Which classes of sound a query means, by the sentence model."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.words import is_content, split_words, stem, stems_of
from whenabouts.sources.sounds.classes import BACKGROUND, names_of
from whenabouts.sources.sounds.wording import may_be_a_thing, sound_words, telling_words

# The log odds that hearing the nearest class answers the query. They were set by hand.
_PER_COSINE, _EVEN_COSINE = 20.0, 0.6
_PER_SOUND_WORD = 3.6
_PER_UNHEARD_WORD, _PER_UNHEARD_BESIDE_SOUND = 2.8, 0.5  # as "red" in "a red car", and "garden" beside "barks"
_SAME_WORD = 0.6  # the cosine of a query's word to one in a class's name
_NEARNESS = 0.08  # a class whose cosine is this far under the best counts about a third
_NAMED = 0.7  # the least that a class counts which the query's sound word names


class Meaning(NamedTuple):
    chance: float  # that the query asks for one of these sounds
    weights: Floats  # (classes,) 1 for the nearest
    is_only_sound: bool  # it tells of a sound, and of nothing that must be seen


class SoundClasses:
    def __init__(self, labels: tuple[str, ...], encoder: Encoder) -> None:
        named = [(at, name) for at, label in enumerate(labels) if label not in BACKGROUND for name in names_of(label)]
        self._encoder, self._count = encoder, len(labels)
        self._classes, self._names = np.array([at for at, _ in named]), [name for _, name in named]
        self._vectors = encoder.kept_vectors(self._names)
        words = sorted({word for name in self._names for word in split_words(name) if is_content(word)})
        self._word_vectors, self._stems = encoder.kept_vectors(words), set(map(stem, words))
        self.meaning = lru_cache(maxsize=256)(self._meaning)

    def _meaning(self, event: str) -> Meaning:
        sounding, telling = sound_words(event), telling_words(event)
        cosines = self._vectors @ self._encoder.encode_text([event])[0]
        named = [[stem(word)] for word in sounding if word in telling]
        is_named = np.array([stems_of(name) in named for name in self._names]) if named else False
        weights = np.zeros(self._count, np.float32)
        nearness = np.exp((cosines - cosines.max()) / _NEARNESS)
        np.maximum.at(weights, self._classes, np.maximum(nearness, _NAMED * is_named))

        unheard = sum(word not in sounding and not self._is_in_a_name(word) for word in telling)
        odds = _PER_COSINE * (cosines.max() - _EVEN_COSINE)
        odds += _PER_SOUND_WORD - _PER_UNHEARD_BESIDE_SOUND * unheard if sounding else -_PER_UNHEARD_WORD * unheard
        is_only_sound = not (unheard or all(map(may_be_a_thing, sounding))) and bool(odds > 0)
        return Meaning(float(1 / (1 + np.exp(-odds))), weights, is_only_sound)

    def _is_in_a_name(self, word: str) -> bool:
        return (
            stem(word) in self._stems or (self._word_vectors @ self._encoder.encode_text([word])[0]).max() > _SAME_WORD
        )
