"""Everyday words for people, as a camera can tell them: a customer is a person, and a bloke a man."""

import re

from whenabouts.query.grammar import noun_phrase
from whenabouts.query.lexicon import is_a, is_plural
from whenabouts.query.subjects import category, head_noun

_PLAIN = {
    "anyone": ("person", "people"),
    "man": ("man", "men"),
    "woman": ("woman", "women"),
    "child": ("child", "children"),
}


def with_plain_people(event: str) -> str:
    """With the plain word for its subject."""
    event = re.sub(r"\bpasser(s?)[- ]?by\b", r"pedestrian\1", event, flags=re.IGNORECASE)
    event = re.sub(r"\b(fe)?male (\w+)", _of_a_sex, event, flags=re.IGNORECASE)
    for length in range(1, 5):
        phrase = noun_phrase(" ".join(event.split()[:length]))
        if phrase and not phrase.tail and (plain := _plain(phrase.head)) and _is_head(event, length):
            replaced = re.sub(rf"\b{re.escape(phrase.head)}\b", plain, event, count=1, flags=re.IGNORECASE)
            return re.sub(rf"^an (?={plain})", "a ", replaced, flags=re.IGNORECASE)
    return event


def category_of(noun: str) -> str | None:
    """Of any noun that WordNet has."""
    return next((name for name in ("animal", "person", "vehicle") if is_a(noun, name)), None)


def _of_a_sex(match: re.Match[str]) -> str:
    """A "female customer" is a woman."""
    noun = match[2].lower()
    return _PLAIN["woman" if match[1] else "man"][is_plural(noun)] if is_a(noun, "anyone") else match[0]


def _plain(noun: str) -> str | None:
    if noun in ("someone", "somebody"):
        return None
    kind = "anyone" if noun in ("intruder", "intruders") else next((one for one in _PLAIN if is_a(noun, one)), None)
    return _PLAIN[kind][is_plural(noun)] if kind else None


def _is_head(event: str, length: int) -> bool:
    """Not the first word of "a customer service desk", or of "a male deer"."""
    longer = noun_phrase(" ".join(event.split()[: length + 1]))
    is_modifier = longer and len(longer.core) > length and not is_a(longer.head, "verb")
    return not is_modifier and category(head_noun(event)) in (None, "person")
