"""Finds a phrase that was transcribed with other spellings, with figures for words, or with a few wrong letters."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from whenabouts.query.words import split_words

LEAST_WORDS = 3  # a shorter phrase with an error is too often another phrase

_LEAST_LETTERS, _WRONG_SHARE = 12, 0.2
_NUMBERS = frozenset(
    """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion first second third
    fourth fifth sixth seventh eighth ninth tenth""".split()
)


def near_runs(phrase: Sequence[str], said: Sequence[str], firsts: Sequence[int]) -> Iterator[tuple[range, float]]:
    """The runs of `said` that begin at one of `firsts` and may be the phrase, each with its share of wrong letters."""
    wanted = _spelt_out(phrase)
    letters = "".join(wanted)
    most = int(_WRONG_SHARE * len(letters)) if len(phrase) >= LEAST_WORDS and len(letters) >= _LEAST_LETTERS else 0
    for first in firsts:
        for stop in range(first + max(len(phrase) - 2, 1), min(first + len(phrase) + 2, len(said)) + 1):
            run = _spelt_out(said[first:stop])
            wrong = Levenshtein.distance("".join(run), letters, score_cutoff=most)
            if wrong <= most and _numbers(run) == _numbers(wanted):
                yield range(first, stop), wrong / len(letters)


def _numbers(words: Sequence[str]) -> list[str]:
    return [word for word in words if word in _NUMBERS or not word.isalpha()]


def _spelt_out(words: Sequence[str]) -> list[str]:
    return [part for word in words for part in (_in_words(word) if re.fullmatch("[0-9]{1,9}", word) else [word])]


@lru_cache(maxsize=4096)
def _in_words(figures: str) -> list[str]:
    from num2words import num2words

    return split_words(num2words(int(figures)))
