"""Finds what is done in an English sentence, by a list of verbs and the word before each."""

import re
from functools import cache
from importlib.resources import files
from itertools import pairwise

from whenabouts.query.words import DETERMINERS, PREPOSITIONS, split_words, stem

_SUBJECTS = frozenset(
    """man men woman women person people boy girl child children kid baby guy lady someone he she they it we who that
    dog cat bird horse car player chef group team band crowd couple hand camera and then""".split()
)
_AUXILIARIES = frozenset({"is", "are", "was", "were", "has", "have", "can"})
_OPEN_A_THING = DETERMINERS | PREPOSITIONS - {"to"} | {"wearing", "wears", "holding", "holds"}
_ALIKE = {
    stem(verb): stem(group.split()[0])
    for group in ("talk speak discuss explain describe chat conversation", "walk stride stroll", "run jog sprint")
    for verb in group.split()
}
_LONGEST_SUBJECT = 8  # words
_POSTURES = frozenset({"sit", "stand", "lie", "hold", "wear", "look", "show"})


def actions(sentence: str) -> set[str]:
    """As stems. Sitting, holding and the like are left out: they describe a scene, and add no event to it."""
    found = set()
    for before, word in pairwise(["", *split_words(sentence)]):
        if stem(word) not in _verbs() or before in _OPEN_A_THING:
            continue  # "a drink", "in running shoes"
        if word.endswith("ing") or before in ("", "to", *_SUBJECTS) or _ends_in_s(before) != _ends_in_s(word):
            found.add(stem(word))
    return found - {"dress"} if "dressed" in sentence.lower() else found


def subject(sentence: str) -> str:
    """The words before the first verb, or nothing if that is not near the beginning."""
    words = sentence.split()
    for at, (before, word) in enumerate(pairwise(map(str.lower, words[:_LONGEST_SUBJECT])), 1):
        is_verb = word in _AUXILIARIES or stem(word) in _verbs() | _POSTURES or re.fullmatch(r"\w+[^s']s", word)
        if is_verb and before not in DETERMINERS | PREPOSITIONS and word not in DETERMINERS and stem(word) != "wear":
            return " ".join(words[:at])
    return ""


def is_verb(word: str) -> bool:
    """In the plain form that an instruction begins with."""
    return stem(word.lower()) in _verbs() and not word.endswith("ing") and not _ends_in_s(word)


def postures(sentence: str) -> set[str]:
    return {stem(word) for word in split_words(sentence)} & _POSTURES


def meaning(stems: set[str]) -> set[str]:
    """With one name for the verbs that look alike on screen."""
    return {_ALIKE.get(one, one) for one in stems}


def _ends_in_s(word: str) -> bool:
    """Of a subject and its verb, exactly one does."""
    return word.endswith("s") and not word.endswith("ss")


@cache
def _verbs() -> frozenset[str]:
    return frozenset(map(stem, files("whenabouts").joinpath("data/verbs.txt").read_text("utf-8").split()))
