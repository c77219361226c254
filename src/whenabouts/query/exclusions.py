"""Splits "a street with no cars" into what must be there and what must not. An encoder would read it as cars."""

import re
from dataclasses import dataclass
from itertools import pairwise

from whenabouts.query.grammar import AUXILIARIES, DETERMINERS, NounPhrase, has_clause, is_finite, noun_phrase, words_of
from whenabouts.query.lexicon import Form, is_a, is_adverb, is_plural, phrases_in, verb_form
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.query.words import PREPOSITIONS

PEOPLE, VEHICLES = CATEGORY_NAMES["person"], CATEGORY_NAMES["vehicle"]

_ROADS = r"street|road|lane|motorway|highway|drive(?:way)?|car\s*park|parking\s+\w+|lot|garage|junction|bridge|yard"
# Places whose names mostly mean something else.
_ALSO_PLACES = "porch platform square pitch pool stage lift elevator".split()
_VIEW = re.compile(r"(?:(?:the|an?)\s+)?(?:scene|frame|picture|view)", re.IGNORECASE)
_EMPTY = re.compile(
    r"""(?:(?P<article>an?|the)\s+)? (?:empty|deserted|unoccupied) (?:\s+(?P<place>.+))?
    | (?P<subject>.+?)\s+(?:(?:is|was|are|were|stands)\s+)?(?:empty|deserted|unoccupied)""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(
    r"""(?:,\s*|(?<![\w-])) (?:(?:but|and|with|where|when|that|which|who)\s+)? (?:there\s+(?:is|are|was|were)\s+)?
    (?: (?P<nobody>nobody|no[\s-]?one(?!\w)|without\s+any(?:one|body))
      | (?P<no>no|without(?:\s+any)?|except(?:\s+for)?|(?:has|have)\s+no) (?=\s)
      | (?P<not>(?:(?:is|are|was|were|does|do|did)\s+)?not|(?:is|are|was|were|does|do|did)n['\u2019]t) (?=\s) )""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_IN_VIEW = re.compile(
    r"""(?:^|\s) (?:(?:is|are|was|were|can\s+be)\s+)?
    (?: (?:around|about|there|here|home|present|visible|seen|shown|else|at\s+all|anymore
          |(?:in|on)\s+(?:the\s+|this\s+)?(?:it|view|sight|shot|frame|picture|scene|screen)) (?:\s+|$) )+ $""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACING = "|".join(sorted(PREPOSITIONS - {"of", "with", "without", "up", "down", "off", "out", "to", "for"}))
_PLACE = re.compile(rf"(?:^|\s)(?:(?:is|are|was|were)\s+)?({_PLACING})\s+(?=(?:the|my|our|this)\s)", re.IGNORECASE)
_OR = re.compile(r"\s*,\s*(?:n?or\s+|no\s+)?|\s+(?:n?or|and(?=\s+no\s))\s+(?:no\s+)?|\s+no\s+", re.IGNORECASE)
_WEARING = re.compile(r"^(?:wearing|holding|carrying)\s+(?=\w)", re.IGNORECASE)
_LONGEST_CLAUSE = 6  # words


@dataclass(frozen=True)
class Exclusion:
    wanted: str  # plain, with nothing of what is left out; it may be empty, as in "nobody around"
    unwanted: tuple[str, ...]


def split_exclusions(sentence: str) -> Exclusion | None:
    text = sentence.strip(" \t\n.!?")
    for match in _NEGATION.finditer(text):
        names = [*(one.span() for one in _QUOTED.finditer(text)), *phrases_in(text)]
        if not any(start < match.end() <= end for start, end in names):
            head, tail = text[: match.start()].strip(), _IN_VIEW.sub("", text[match.end() :].strip()).strip()
            return _denied(head, match[0], tail) if match["not"] else _lacking(head, match, tail)
    return _emptied(text)


def _denied(head: str, negation: str, tail: str) -> Exclusion | None:
    """Only what is said of a subject can be left out. In a longer sentence, "not" is a part of the story."""
    words = words_of(tail)
    if has_clause(tail) or len(words) > _LONGEST_CLAUSE or words[:1] in (["to"], ["only"], ["just"]):
        return None
    is_thing = _is_visible(noun_phrase(tail)) and _is_another_thing(words_of(negation), words)
    if not head:
        return Exclusion("", (_named(tail),)) if is_thing else None
    if not _is_visible(subject := noun_phrase(head)) or (subject and is_adverb(subject.head)):
        return None
    if not tail:  # "the car is not there"
        return Exclusion("", (head,))
    return Exclusion(head, (_named(tail) if is_thing else f"{head} {tail}",))


def _is_another_thing(negation: list[str], tail: list[str]) -> bool:
    """As in "a pet, not a dog" and "cats not dogs", but not "a man not wearing glasses"."""
    follows_a_verb = negation[-1] != "not" or not AUXILIARIES.isdisjoint(negation)
    is_plural_noun = is_plural(tail[-1]) and not follows_a_verb and verb_form(tail[0]) is not Form.ONGOING
    return tail[0] in ("a", "an", "the") or is_plural_noun


def _lacking(head: str, negation: re.Match[str], tail: str) -> Exclusion | None:
    owner = noun_phrase(head)
    if head and not ((owner and not is_adverb(owner.head)) or _is_one_clause(head, negation[0])):
        return None  # "a no smoking area", "she says no"
    thing, *placing = _PLACE.split(tail, maxsplit=1)
    place = " ".join(placing if head else placing[1:])
    if negation["nobody"]:
        thing = f"{PEOPLE} {re.sub('^(?:is|was) ', '', thing)}".strip()
        doing, things = "", [] if has_clause(thing) else [thing]
    else:
        doing, things = _missing(head, thing, is_wearer=bool(owner and owner.is_being))
    if not things or has_clause(place) or "," in place or (doing and words_of(negation[0])[0] in ("and", "but")):
        return None
    plain = (head and _emptied(head)) or Exclusion(head, ())  # "an empty street with no dogs"
    wanted = " ".join(filter(None, [plain.wanted, doing, place]))
    return Exclusion(wanted, tuple(dict.fromkeys([*plain.unwanted, *map(_named, things)])))


def _missing(head: str, text: str, is_wearer: bool) -> tuple[str, list[str]]:
    """Of the words after "no", what the head does and the things that it lacks, if they name any."""
    listed, doing = _split_off_verb(_WEARING.sub("", text) if is_wearer else text)
    things = []
    for one in filter(None, _OR.split(listed)):
        if not ((thing := noun_phrase(one)) and _can_be_missing(thing)) or has_clause(doing.partition(" ")[2]):
            return "", []
        if is_wearer and (not thing.moves_itself or is_a(thing.head, "body")):
            if thing.tail and verb_form(thing.tail[0]) is Form.ONGOING:  # "a man with no shirt dancing"
                words = one.split()
                one, doing = " ".join(words[: len(thing.core)]), " ".join([*words[len(thing.core) :], *doing.split()])
            one = f"{head} with {one}"  # "a man with a hat" is easier to see than "a hat"
        things.append(one)
    return (doing, things) if head else ("", [f"{one} {doing}".strip() for one in things])


def _named(thing: str) -> str:
    return PEOPLE if thing.lower() in ("people", "person", "persons", "humans") else thing


def _is_one_clause(head: str, negation: str) -> bool:
    """As in "a man rides a bike without a helmet". A bare "no" after a verb is its object, or a word that is said."""
    subject, doing = _split_off_verb(head)
    is_joined = len(words_of(negation)) > 1 or negation.strip(", ").lower() != "no" or "," in negation
    is_short = len(doing.split()) <= _LONGEST_CLAUSE and (DETERMINERS | PREPOSITIONS).isdisjoint(words_of(head)[-1:])
    return is_joined and is_short and bool(doing and noun_phrase(subject)) and not has_clause(doing.partition(" ")[2])


def _split_off_verb(text: str) -> tuple[str, str]:
    """A noun phrase, and what it does."""
    words = text.split()
    if not all(noun_phrase(one) for one in _OR.split(text) if one):
        for at in range(len(words) - 1, 0, -1):
            before, word = words[at - 1].lower(), words[at].lower()
            is_first_verb = is_finite(word) and (word in AUXILIARIES or at == 1 or not is_finite(before))
            if is_first_verb and noun_phrase(" ".join(words[:at])):
                return " ".join(words[:at]), " ".join(words[at:])
    return text, ""


def _can_be_missing(thing: NounPhrase) -> bool:
    """Not a manner, as in "without falling", nor the "no smoking" that says what kind of area it is."""
    first, *others = thing.core
    if not _is_visible(thing) or first.isdigit() or is_adverb(first) or thing.tail[:1] == ("to",):
        return False  # "no idea", "no 10", "no longer", "no need to"
    if any(is_plural(word) and verb_form(after) is Form.PAST for word, after in pairwise(thing.core)):
        return False  # "no dogs allowed"
    are_things = (is_plural(thing.head) and thing.is_solid) or is_a(thing.head, "stuff")  # "no moving cars"
    if verb_form(first) is Form.ONGOING:
        return bool(others) and others[0] not in DETERMINERS and are_things
    return not others or first in DETERMINERS or not is_a(first, "deed", "mostly_verb") or are_things


def _is_visible(thing: NounPhrase | None) -> bool:
    if not thing:
        return False
    return thing.moves_itself or not (
        is_a(thing.head, "sound") or (is_a(thing.head, "abstract") and not thing.is_solid)
    )


def _emptied(text: str) -> Exclusion | None:
    """An empty glass is a kind of glass, which an encoder knows. An empty street lacks people and traffic."""
    if not (match := _EMPTY.fullmatch(text)):
        return None
    place, article = match["subject"] or match["place"] or "", match["article"]
    if _VIEW.fullmatch(place) or not (place or article):
        return Exclusion("", (PEOPLE, VEHICLES))
    if not (phrase := noun_phrase(place)) or phrase.tail[:1] not in ((), ("at",), ("in",), ("on",)):
        return None
    has_traffic = re.search(rf"\b(?:{_ROADS})s?$", " ".join(phrase.core))
    is_place = is_a(phrase.head, "place", "landform", "furniture", "boarded") and not is_a(phrase.head, "container")
    if not (has_traffic or is_place or phrase.head.removesuffix("s") in _ALSO_PLACES):
        return None
    if article and article.lower() != "the":
        article = article[0] + "n" * (place[0].lower() in "aeiou")
    return Exclusion(f"{article or ''} {place}".strip(), (PEOPLE, VEHICLES) if has_traffic else (PEOPLE,))
