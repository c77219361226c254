"""What a query's words alone tell of whether it is about a sound. This needs no model."""

import re
from functools import cache
from importlib.resources import files

from whenabouts.query.parsing import Query
from whenabouts.query.words import DETERMINERS, is_content, split_words, stem

_OF_ANY_SOUND = set(map(stem, "sound noise noisy hear heard audible loud loudly make made go goes off start".split()))
_ANYONE = set(map(stem, "someone somebody anyone anybody person people man men woman women they".split()))
_ANYTHING = set(map(stem, "something anything any anywhere somewhere ever".split()))
_VAGUE = _OF_ANY_SOUND | _ANYONE | _ANYTHING
_FRAME = re.compile(
    r"^((did|does|is|are|was|were)( there)? )?((the|an?) )?((sound|noise)s? of ((the|an?) )?)?| (sound|noise)s?$"
)
_VERB_ENDING = re.compile(r"\w\w(ing|ed|[^s]s)$")


def event_of(query: Query) -> str:
    """After "did the phone", "ring" is a verb, so it gets the ending that tells it from the thing."""
    event = query.event.lower().rstrip("?!. ")
    *subject, verb = event.split() or [""]
    is_verb = query.question.is_verb_plain and subject and subject[-1] not in DETERMINERS
    return f"{event}ing" if is_verb and f"{verb}ing" in _marked("=") else event


def bare(event: str) -> str:
    """Without "was there", an article or "the sound of", which would make any two sounds seem alike."""
    return _FRAME.sub("", " ".join(event.lower().split()))


def seems_to_happen(event: str) -> bool:
    """By "did" or its endings, as in "a train passes" and not in "a train ticket"."""
    return "did" in split_words(event) or any(map(_VERB_ENDING.search, telling_words(event)))


def sound_words(event: str) -> list[str]:
    stems, forms = _marked("") | _marked("~"), _marked("=")
    return [word for word in split_words(event) if word in forms or stem(word) in stems]


def may_be_a_thing(word: str) -> bool:
    return stem(word) in _marked("~")


def telling_words(event: str) -> list[str]:
    """Those that say which sound, or anything else."""
    return [word for word in split_words(event) if is_content(word) and stem(word) not in _VAGUE]


@cache
def _marked(mark: str) -> set[str]:
    text = files(__package__).joinpath("sound_words.txt").read_text("utf-8")
    words = [word for own, word in re.findall(r"([=~]?)(\w+)", re.sub("#.*", "", text)) if own == mark]
    return set(words if mark == "=" else map(stem, words))
