"""Tells a noun phrase from a clause, by each word's classes and its neighbours. In doubt, it is no noun phrase."""

import re
from dataclasses import dataclass
from itertools import pairwise

from whenabouts.query import words as known
from whenabouts.query.lexicon import Form, is_a, is_adjective, is_adverb, is_plural, verb_form
from whenabouts.query.subjects import category

ONE = frozenset("a an one another each this".split())
DETERMINERS = known.DETERMINERS | ONE | frozenset("any both all two three four five six many more".split())
PREPOSITIONS = known.PREPOSITIONS | frozenset("past beneath underneath next upon within throughout via like".split())
ANYONE = frozenset("someone somebody anyone anybody everyone he she they we i you him them who".split())
PRONOUNS = ANYONE | {"it", "something", "anything", "everything"}
AUXILIARIES = frozenset("am is are was were be been has have had do does did can could will would may must".split())
_JOINS_CLAUSES = frozenset(
    "as while whilst when before after then because until so but if where what how why once not never".split()
)
_RELATIVES = frozenset({"who", "that", "which"})
_SUBJECTS = frozenset({"he", "she", "they", "we", "i"})
_WORD = re.compile(r"[\w%]+(?:[-'\u2019/.:&][\w]+)*['\u2019]?|[,;:.!?]")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')


@dataclass(frozen=True)
class NounPhrase:
    """In "a man in a red hat", the `core` is "a man" and the `tail` is "in a red hat"."""

    core: tuple[str, ...]
    tail: tuple[str, ...]

    @property
    def head(self) -> str:
        return self.core[-1]

    @property
    def has_determiner(self) -> bool:
        return self.core[0] in DETERMINERS or self.core[0].isdigit() or self.head in PRONOUNS

    @property
    def is_plural(self) -> bool:
        return is_plural(self.head) or self.head in ("they", "we", "i", "you") or self.tail[:1] == ("and",)

    @property
    def is_being(self) -> bool:
        """A person or an animal, or a group of them."""
        is_group = self.has_determiner and is_a(self.head, "group")
        return self._names("being", "person", "animal") or self.head in ANYONE or is_group

    @property
    def is_vehicle(self) -> bool:
        return self._names("vehicle", "vehicle")

    @property
    def moves_itself(self) -> bool:
        return self.is_being or self.is_vehicle or self.head in ("it", "something", "one", "another")

    @property
    def is_solid(self) -> bool:
        return self.moves_itself or not (is_a(self.head, "intangible", "weather", "time") or is_adverb(self.head))

    def _names(self, word_class: str, *categories: str) -> bool:
        is_amount = self.head in DETERMINERS or is_a(self.head, "intangible")  # "one of", "a line of"
        if is_amount and self.tail[:1] == ("of",) and (members := _parsed(self.tail[1:])):
            return members._names(word_class, *categories)
        if is_adjective(self.head) and not self.has_determiner:
            return False
        return is_a(self.head, word_class) or category(self.head) in categories


def words_of(text: str) -> list[str]:
    """With its punctuation. What is quoted counts as one noun."""
    return _WORD.findall(_QUOTED.sub(" quotation ", text.lower()))


def noun_phrase(text: str) -> NounPhrase | None:
    """If that is all that the text is."""
    return _parsed(tuple(words_of(text)))


def opening_phrase(text: str) -> NounPhrase | None:
    """The noun phrase that the text opens with, without its tail."""
    words = words_of(text)
    for at, word in enumerate(words[1:], 1):
        if word in PREPOSITIONS | _JOINS_CLAUSES | {"and", ","} or (_is_noun(words[at - 1]) and is_manner(word)):
            return _parsed(tuple(words[:at]))
    return _parsed(tuple(words))


def is_manner(word: str) -> bool:
    """Whether it can open the words that say where, when or how, as "through", "again" and "carrying" do."""
    return word in PREPOSITIONS or is_adverb(word) or verb_form(word) is Form.ONGOING


def is_finite(word: str) -> bool:
    """Whether it is likely to be the verb of a clause, where a verb can stand."""
    form = verb_form(word)
    if word in AUXILIARIES or form in (Form.SINGULAR, Form.PAST):
        return True
    return form is Form.PLAIN and word not in PREPOSITIONS and is_a(word, "mostly_verb")


def may_have_verb(words: list[str]) -> bool:
    """Whether what passes for a noun phrase could be a clause too, as "a woman in black points" could."""
    return any(before not in DETERMINERS and is_finite(word) and not _moves(word) for before, word in pairwise(words))


def has_clause(text: str) -> bool:
    """Whether the words after a verb go on to another clause, as "the door and sits down" does."""
    words = words_of(text)
    if not (_JOINS_CLAUSES | _SUBJECTS | AUXILIARIES).isdisjoint(words) or any("n't" in one for one in words):
        return True
    for joined in re.split(r"(?:^| )(?:and|[,;.!?])(?= )", " ".join(words))[1:]:
        own = [word for word in joined.split() if not is_adverb(word) or word in PREPOSITIONS]
        if own and not is_manner(own[0]) and (is_finite(own[0]) or not _parsed(tuple(own))):
            return True
    return False


def _parsed(words: tuple[str, ...]) -> NounPhrase | None:
    core_ends = None
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", "".join(words[at + 1 : at + 2])
        if word in AUXILIARIES and before in _RELATIVES and at > 1:
            continue
        if _is_of_a_clause(before, word, after, is_in_core=core_ends is None):
            return None
        if core_ends is None and _opens_a_tail(before, word, after):
            core_ends = at
    if not words or core_ends == 0 or words[-1] in known.DETERMINERS | _RELATIVES - {"who"} | {"and", ","}:
        return NounPhrase(words, ()) if words == ("another",) else None
    if words[-1] in PREPOSITIONS - {"on", "up", "down", "out", "off"}:  # "with a hat on"
        return None
    phrase = NounPhrase(words[:core_ends], words[core_ends:] if core_ends else ())
    disagrees = (
        phrase.core[0] in ("a", "an")
        and verb_form(phrase.head) is Form.SINGULAR
        and _is_noun(phrase.core[-2])
        and "few" not in phrase.core
    )
    return None if disagrees or (re.search("['\u2019]s$", phrase.head) and not phrase.has_determiner) else phrase


def _opens_a_tail(before: str, word: str, after: str) -> bool:
    if word in PREPOSITIONS:
        return before not in DETERMINERS or word == "of"  # "the next car"
    is_participle = verb_form(word) is Form.ONGOING or (verb_form(word) is Form.PAST and after in PREPOSITIONS)
    return _is_noun(before) and (word in _RELATIVES or word in ("and", "or") or is_participle)


def _is_of_a_clause(before: str, word: str, after: str, is_in_core: bool) -> bool:
    """Whether the word could not stand here in a noun phrase."""
    form = verb_form(word)
    if word in AUXILIARIES and not (word == "can" and (before in DETERMINERS or not after or after in PREPOSITIONS)):
        return True
    if word in _JOINS_CLAUSES or word in ";:.!?" or re.search("n['\u2019]t$", word) or (before and word in _SUBJECTS):
        return True
    if word == ",":
        return not is_adjective(before)
    if word in DETERMINERS | PRONOUNS - {"who"} - {"one"}:
        return _is_noun(before) and word != "one" and verb_form(before) is not Form.ONGOING
    if word in PREPOSITIONS:
        return False
    if before == "and" and form is Form.ONGOING and (not after or after in DETERMINERS | PREPOSITIONS):
        return True
    if before in ("to", "and", *_RELATIVES):
        return is_finite(word) and (verb_form(word, "mostly_verb") is not None or after in DETERMINERS)
    if not is_in_core and is_adjective(before) and verb_form(word, "mostly_verb") is Form.SINGULAR:
        return True  # "a man in red walks"
    if not _is_noun(before) or verb_form(before) is Form.ONGOING:
        return False
    if word.endswith("ly") and is_adverb(word):
        return True
    if form is Form.PAST:  # "a man dressed in black", "a black haired man"
        return not after or after in DETERMINERS | PREPOSITIONS - {"in", "with", "by"}
    if form is Form.SINGULAR and not is_plural(before) and not _moves(word):
        return is_a(word, "mostly_verb") or _moves(before) or (is_in_core and bool(after))
    if form is Form.PLAIN and not _moves(word):
        if is_plural(before):
            return is_a(word, "mostly_verb") or (_moves(before) and after in PREPOSITIONS - {"of"})
        return (
            is_a(word, "only_verb")
            or before in PRONOUNS
            or (category(before) == "person" and is_a(word, "mostly_verb"))
        )
    return False


def _is_noun(word: str) -> bool:
    """Whether a noun phrase is likely to be able to end with it."""
    is_closed_class = word in DETERMINERS - {"one"} or word in PREPOSITIONS or word in ("", "and", "or", ",")
    is_modifier = is_adjective(word) or is_adverb(word) or word.isdigit() or re.search("['\u2019]s?$", word)
    return not (is_closed_class or word in AUXILIARIES or word in _RELATIVES or is_modifier)


def _moves(word: str) -> bool:
    return word in PRONOUNS or category(word) is not None or (is_a(word, "being") and not is_a(word, "mostly_verb"))
