"""What an English sentence is about: a person, a vehicle, an animal or something else."""

import re
from functools import lru_cache
from itertools import pairwise

from whenabouts.query.actions import subject
from whenabouts.query.words import PREPOSITIONS, content_stems, split_words, stem

CATEGORY_NAMES = {"person": "a person", "vehicle": "a vehicle", "animal": "an animal"}

_ALL_OF = {
    "person": "person people someone somebody anyone anybody human pedestrian visitor intruder he she they hand",
    "vehicle": "vehicle traffic",
    "animal": "animal wildlife pet creature",
}
_SOME_OF = {
    "person": """man men woman women boy girl child children kid baby toddler teenager guy lady couple crowd group
        shopper customer worker courier postman driver student teacher guard officer cyclist runner jogger player
        skateboarder""",
    "vehicle": "car van lorry truck bus taxi motorbike motorcycle tractor ambulance suv pickup forklift boat train",
    "animal": "dog puppy cat kitten bird deer fox squirrel horse cow sheep bear raccoon rabbit hedgehog badger",
}
_SYNONYMS = {stem(word): name for name, words in _ALL_OF.items() for word in words.split()}
_CATEGORIES = _SYNONYMS | {stem(word): name for name, words in _SOME_OF.items() for word in words.split()}
_COMPOUND_ENDS = frozenset("park door seat stop station track tracks light lights cone cones bowl bed key keys".split())
_JOINING = "|".join(sorted(PREPOSITIONS))
_AFTER_THE_HEAD = re.compile(rf"\s(?:{_JOINING}|who|that|wearing|dressed|is|are|was|were|has)\s.*", re.IGNORECASE)


def head_noun(sentence: str) -> str:
    """The word "truck" in "a white box truck with a ladder drives past", and "hand" in "a man's hand"."""
    phrase = _AFTER_THE_HEAD.sub("", re.sub(r"^.{1,30}?['\u2019]s\s", "", sentence))
    doer = split_words(subject(phrase) or phrase)
    near = split_words(phrase)[: len(doer) + 1]  # "bus" and "lorries" look like verbs
    for word, following in pairwise([*near, ""]):
        if stem(word) in _CATEGORIES and following not in _COMPOUND_ENDS and stem(following) not in _CATEGORIES:
            return word
    return "".join(doer[-1:])


@lru_cache(maxsize=1024)  # asked again for each video
def category(sentence: str) -> str | None:
    return _CATEGORIES.get(stem(head_noun(sentence)))


def is_category(sentence: str) -> bool:
    """Whether it says no more than "a person", "a vehicle" or "an animal"."""
    return meaning_stems(sentence) == {category(sentence)}


@lru_cache(maxsize=1024)
def meaning_stems(sentence: str) -> frozenset[str]:
    """With one name for "someone", "people" and the like."""
    return frozenset(_SYNONYMS.get(one, one) for one in content_stems(sentence))
