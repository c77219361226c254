"""Which of the rival words and sentences speak for a description, and which against it."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import Floats, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.rival_texts import rival_texts, rival_words
from whenabouts.query.words import content_stems, stem
from whenabouts.sources.shots import constants

_NONSENSE_LEAD = 0.12  # in cosine


class Standing(NamedTuple):
    """An array has a value for each rival text. For "a dog", "a poodle" is a kind, and "an animal" is neither."""

    likeness: Floats  # of the two texts, apart from what all texts share
    is_kind: NDArray[np.bool_]
    is_rival: NDArray[np.bool_]
    nonsense: float  # an encoder reads all nonsense alike, and it fits every frame fairly well


def standing_of(vector: Floats, encoder: Encoder, text: str = "") -> Standing:
    """Kinds are known by their English words. A synonym is known by its vector, in any language."""
    mean, lengths = _centre(encoder)
    apart = unit(vector - mean)
    likeness = (encoder.rivals @ apart - mean @ apart) / lengths
    stems, own = content_stems(text), _rival_stems()[0]
    is_kind, nearest = _kinds_of(stems), int(likeness[: len(rival_words())].argmax())
    implied = with_broader(stems)
    is_neither = np.array([one <= implied for one in own])
    if likeness[nearest] >= constants.SYNONYM_LIKENESS:
        is_neither |= _kinds_of(own[nearest])
    # A rare word is like nonsense too, but it is more like some real one.
    nonsense = max(float(apart @ _nonsense(encoder) - likeness.max()) + _NONSENSE_LEAD, 0) if text else 0.0
    return Standing(likeness, is_kind, ~is_kind & ~is_neither, nonsense)


def ordinariness(vector: Floats, encoder: Encoder) -> float:
    """How near it is to the mean text, in the rivals' standard deviations. An ordinary text fits every frame well."""
    mean, usual, spread = _ordinariness_scale(encoder)
    return float((vector @ mean - usual) / spread)


@cache
def usual_text(encoder: Encoder) -> Floats:
    """The mean background sentence, scaled to give logits."""
    return np.asarray(encoder.logit_scale * encoder.background.mean(axis=0))


def _kinds_of(stems: set[str]) -> NDArray[np.bool_]:
    own, naming = _rival_stems()
    is_kind = np.zeros(len(own), bool)
    is_kind[list(set.intersection(*(naming.get(one, set()) for one in stems)) if stems else ())] = True
    return is_kind


@cache
def _nonsense(encoder: Encoder) -> Floats:
    return unit(unit(encoder.nonsense - _centre(encoder)[0]).mean(axis=0))


@cache
def _centre(encoder: Encoder) -> tuple[Floats, Floats]:
    """The mean rival, and the distance of each from it."""
    mean = encoder.rivals.mean(axis=0)
    return mean, np.linalg.norm(encoder.rivals - mean, axis=1)


@cache
def _ordinariness_scale(encoder: Encoder) -> tuple[Floats, float, float]:
    mean, _ = _centre(encoder)
    products = encoder.rivals @ mean
    return mean, float(products.mean()), float(products.std())


@cache
def _rival_stems() -> tuple[list[set[str]], dict[str, set[int]]]:
    """Each rival's own, and for each stem the rivals that it is true of."""
    own, naming = list(map(content_stems, rival_texts())), defaultdict[str, set[int]](set)
    for at, (text, stems) in enumerate(zip(rival_texts(), own, strict=True)):
        broader = rival_words().get(text)
        for one in with_broader(stems) if broader is None else stems | content_stems(broader):
            naming[one].add(at)
    return own, naming


def with_broader(stems: set[str]) -> set[str]:
    return stems.union(*(_broader().get(one, ()) for one in stems))


@cache
def _broader() -> dict[str, set[str]]:
    """Of nouns only: "running" is a sport, but a dog that runs is no athlete."""
    nouns = (word for word in rival_words() if " " not in word and not word.endswith("ing"))
    return {stem(word.lower()): content_stems(rival_words()[word]) for word in nouns}
