"""What an event is about, in the detector's terms and in the encoder's."""

from dataclasses import dataclass
from functools import lru_cache

from whenabouts.encoders.rival_texts import rival_words
from whenabouts.query.object_classes import category_of_class, is_named_by
from whenabouts.query.people import category_of
from whenabouts.query.subjects import category, head_noun, meaning_stems
from whenabouts.query.words import content_stems, is_content, split_words, stem
from whenabouts.sources.shots.rivals import with_broader

# The kinds that a category is told into, as camera sentences.
SORTS = {
    "person": ("a man", "a woman", "a child"),
    "vehicle": ("a car", "a van", "a lorry", "a bus", "a motorbike", "a bicycle", "a tractor", "a boat", "a train"),
    "animal": ("a dog", "a cat", "a bird", "a deer", "a fox", "a squirrel", "a horse", "a cow"),
}
_SYNONYMS = {
    stem(word): sort
    for sort, words in {
        "a man": "men",
        "a woman": "women",
        "a child": "children",
        "a lorry": "truck",
        "a motorbike": "motorcycle",
    }.items()
    for word in words.split()
}


@dataclass(frozen=True)
class Subject:
    noun: str
    category: str | None
    kinds: tuple[int, ...]  # the classes that its noun names
    companions: tuple[int, ...]  # those that its other words name: "a man with an umbrella", "a cyclist"
    sort: str | None  # which of its category's sorts it is
    other_sorts: tuple[str, ...]
    is_class: bool  # the detector has that very class
    is_general: bool  # it says no more than its category
    is_plain: bool  # it says no more than its category, sort or class


@lru_cache(maxsize=256)
def subject_of(looks: str, classes: tuple[str, ...]) -> Subject:
    noun = head_noun(looks)
    named = kinds_named(noun, classes)
    own = category(looks) or category_of_word(noun) or next((category_of_class(classes[at]) for at in named), None)
    own = own or (None if named else category_of(noun))
    kinds = tuple(at for at in named if category_of_class(classes[at]) == own)
    words = split_words(looks)
    tail = [word for word in words[words.index(noun) + 1 :] if is_content(word)] if noun in words else []
    companions = {at for word in (noun, *tail) for at in kinds_named(word, classes)} - set(kinds)
    companions = {at for at in companions if category_of_class(classes[at]) != own or not own}
    sorts, broader = SORTS.get(own or "", ()), with_broader({stem(noun)})
    very = _SYNONYMS.get(stem(noun)) or next((one for one in sorts if content_stems(one) == {stem(noun)}), None)
    sort = very or next((one for one in sorts if content_stems(one) <= broader), None)
    is_general, is_class = meaning_stems(looks) == {own}, any(is_named_by(classes[at], noun, True) for at in kinds)
    is_plain = is_general or (content_stems(looks) == {stem(noun)} and bool(is_class or very))
    others = () if is_general or (own == "person" and not sort) else tuple(one for one in sorts if one != sort)
    # To many people, and to the detector, a small van is a car.
    others = tuple(one for one in others if not (is_class and set(kinds) & set(kinds_named(one[2:], classes))))
    return Subject(noun, own, kinds, tuple(sorted(companions)), sort, others, is_class, is_general, is_plain)


@lru_cache(maxsize=1024)
def kinds_named(noun: str, classes: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(at for at, name in enumerate(classes) if is_named_by(name, noun))


def category_of_word(noun: str) -> str | None:
    broader = with_broader({stem(noun)}) if stem(noun) in _known() else set()
    return next((name for name in ("vehicle", "animal") if stem(name) in broader), None)


@lru_cache(maxsize=1)
def _known() -> set[str]:
    return {stem(word.lower()) for word in rival_words()}
