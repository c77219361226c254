"""What an English word can be, by a table made from WordNet. A word that it lacks is the name of a solid thing."""

import re
import tomllib
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.resources import files

from whenabouts.query.words import split_words


class Form(Enum):
    PLAIN = auto()  # walk
    SINGULAR = auto()  # walks
    PAST = auto()  # walked
    ONGOING = auto()  # walking


_ENDINGS = {
    Form.SINGULAR: (("s", ""), ("es", ""), ("ies", "y")),
    Form.PAST: (("d", ""), ("ed", ""), ("ied", "y")),
    Form.ONGOING: (("ing", ""), ("ing", "e"), ("ying", "ie")),
}
_PLURALS = {"people": "person", "children": "child", "feet": "foot", "teeth": "tooth", "mice": "mouse"}
_PASTS = {
    past: plain
    for plain, *pasts in map(
        str.split,
        "come came, go went gone, get got gotten, leave left, run ran, take took taken, drive drove driven, ride rode"
        " ridden, hang hung, stick stuck, sneak snuck, creep crept, swing swung, flee fled, fly flew flown, speed sped,"
        " break broke broken, show shown, make made, spend spent".split(","),
    )
    for past in pasts
}
_LONGEST_PHRASE = 5  # words


def is_a(word: str, *classes: str) -> bool:
    """Whether it is in any of these classes of data/word_classes.toml or word_senses.toml. It may be a plural."""
    return any(one in _classes()[name] for one in _singulars(word) for name in classes)


def is_plural(word: str) -> bool:
    return word in _PLURALS or bool(re.search(r"(?:men|\w[^\Wsui]s)$", word))


def is_adjective(word: str) -> bool:
    return word in _classes()["mostly_adjective"]


def is_adverb(word: str) -> bool:
    return word in _classes()["mostly_adverb"]


def verb_form(word: str, among: str = "verb") -> Form | None:
    """The form that it would be of a verb of that class."""
    verbs = _classes()[among]
    if word in verbs:
        return Form.PLAIN
    if word in _classes()["past"]:
        return Form.PAST
    if word in _classes()["ing_noun"]:
        return None
    return next((form for form in _ENDINGS if not verbs.isdisjoint(_without_ending(word, form))), None)


def is_verb_of(phrase: str, *classes: str) -> bool:
    """In any form, and with its particle, as "hung around" is of loitering."""
    verb, *particles = phrase.split()
    plain = {verb, _PASTS.get(verb, verb), *(root for form in _ENDINGS for root in _without_ending(verb, form))}
    return any("_".join([one, *particles]) in _classes()[name] for one in plain for name in classes)


def singular(word: str) -> str:
    if word in _PLURALS or not is_plural(word):
        return _PLURALS.get(word, word)
    return re.sub("ies$", "y", re.sub("men$", "man", re.sub(r"(?<=[sxzh])es$|(?<!ie)s$", "", word)))


def is_phrase(*words: str) -> bool:
    """Whether they are one noun, as "bus stops" and "Niagara Falls" are."""
    *first, last = words
    return any("_".join([*first, one]) in _classes()["phrase"] for one in _singulars(last))


def phrases_in(text: str) -> Iterator[tuple[int, int]]:
    """Where it has such nouns, as "forget me not"."""
    words = list(re.finditer(r"[^\W_]+", text))
    for at, first in enumerate(words):
        for last in words[at + 1 : at + _LONGEST_PHRASE]:
            if (own := split_words(text[first.start() : last.end()])) and is_phrase(*own):
                yield first.start(), last.end()


@lru_cache(maxsize=1 << 12)
def _singulars(word: str) -> tuple[str, ...]:
    if not is_plural(word):
        return (word,)
    return word, _PLURALS.get(word, re.sub("men$", "man", word)), *_without_ending(word, Form.SINGULAR)


def _without_ending(word: str, form: Form) -> Iterator[str]:
    for ending, plain in _ENDINGS[form]:
        if word.endswith(ending) and len(root := word.removesuffix(ending) + plain) > 1:
            if (ending == "d" and root[-1] != "e") or (ending == "es" and root[-1] not in "sxzho"):
                continue
            yield root
            if root[-1] == root[-2] and form is not Form.SINGULAR:  # "stopped"
                yield root[:-1]


@cache
def _classes() -> dict[str, frozenset[str]]:
    texts = (files("whenabouts").joinpath(f"data/word_{one}.toml").read_text("utf-8") for one in ("classes", "senses"))
    return {name: frozenset(words.split()) for text in texts for name, words in tomllib.loads(text).items()}
