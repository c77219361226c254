"""Splits "X before Y" and its kin into the event that is asked for and the event that places it."""

import re
from dataclasses import dataclass
from enum import StrEnum

from whenabouts.query.actions import subject
from whenabouts.query.grammar import (
    AUXILIARIES,
    DETERMINERS,
    PRONOUNS,
    NounPhrase,
    is_finite,
    may_have_verb,
    noun_phrase,
    words_of,
)
from whenabouts.query.lexicon import Form, is_a, is_adverb, phrases_in, verb_form
from whenabouts.query.words import PREPOSITIONS


class Relation(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    THEN = "then"
    WHILE = "while"
    # TEMPO has only those. chains.py reads these.
    UNTIL = "until"
    NEAR = "near"
    BETWEEN = "between"


@dataclass(frozen=True)
class TemporalQuery:
    """`base` happens before, after or while `context` does. For THEN, `base` comes first and both are meant."""

    relation: Relation
    base: str
    context: str
    closing: str | None = None  # the Z of "between Y and Z"
    gap: tuple[float, float] | None = None  # the fewest and the most seconds from the one to the other

    @property
    def is_exact(self) -> bool:
        """No caption is worded so."""
        return bool(self.closing or self.gap)


_TEMPORAL_WORD = re.compile(
    r"""(?<![\w-])
    (?: (?P<joined>and|but)\s+ )?
    (?: (?:just|shortly|immediately|directly|soon|(?P<right>right))\s+ )?
    (?P<word> before|after|then|while|whilst )
    (?![\w-])""",
    re.IGNORECASE | re.VERBOSE,
)
# Phrases in which a temporal word relates no two events.
_IDIOM = re.compile(
    r"""\b(?: before\s*(?:and|&|or|/|vs\.?|versus)\s*after | (?:now\s+and|since|until|till)\s+then
    | (?:^|(?<=,\s))(?:by|back)\s+then | (?:by|back)\s+then(?=\s*(?:[,.]|$))
    | then\s+and\s+now | (?:after\s+)?(?:a|the|all\s+the)\s+(?:short\s+|little\s+|long\s+)?while
    | (?:look|chas|nam|model|modell)(?:e|s|es|ed|ing)?\s+after
    | (?P<repeated>\w+)\s+after\s+(?P=repeated) | after\s+(?:party|effects|dark|which|(?:all|another|the\s+other)\W*$)
    | one\s+(?:\w+\s+)?after\s+(?:another|the\s+other)
    | (?:the|an?)\s+(?:before|after)(?:\s*(?:and|&|or|/|vs\.?|versus)\s*after)? | before\s+long | ever\s+after )\b
    | "[^"]*" | “[^”]*” """,
    re.IGNORECASE | re.VERBOSE,
)
_SUBJECT_OPENER = re.compile(r"\b(?:the|an?|he|she|it(?=\s+\w+s\b)|they|we|someone|another)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:he|she|it|they|we)\b", re.IGNORECASE)  # surely a subject, where "the" may begin an object
_PREPOSITIONS = PREPOSITIONS - {"up", "down", "out", "off", "around", "over"} | {"and"}  # those may end a clause
_FILLERS = {
    *("a", "an", "the", "and", "but", "or", "that", "this", "which", "is", "are", "was", "were", "s"),
    *("he", "she", "it", "they", "we", "i", "you", "him", "her", "them", "first", "just", "right"),
    *("what", "when", "happens", "happened", "moment", "moments", "scene", "day", "night", "morning"),
}
# After these, "right" is a side.
_TAKES_A_SIDE = re.compile(
    r"\b(?:the|his|her|its|their|to|from|left|(?:pann?|turn|look|mov|walk|exit|shift|lean|point)(?:e?s|e|ed|ing)?)$",
    re.I,
)
# After these, the word says where a thing is: "runs after a ball", "stands before a crowd".
_IN_SPACE = {
    Relation.AFTER: re.compile(r"\b(?:(?:runn?|swimm?|go|follow|rac|div)(?:e?s|e|ed|ing)?|ran|went)$", re.I),
    Relation.BEFORE: re.compile(
        r"\b(?:(?:stand|kneel|sitt?|bend|crouch|bow|perform|speak)(?:s|ing)?|stood|sat|seated)(?: \w+)?$", re.I
    ),
}
# Of several temporal words, the loosest splits the sentence: "(X while Y) before Z".
_BINDING = {"then": 1, "while": 2, "whilst": 2}
_OF_THE_VIEWER = re.compile(r"(?:seeing|zooming|panning)\b", re.IGNORECASE)
_AROUND_A_SUBJECT = re.compile(r"^.*,\s*|^(?:then|when|once)\s+|\s+(?:then|first|also)$", re.IGNORECASE)
_LACKS_SUBJECT = re.compile(r"(?:he|she|they)\s+|(?=\w{2,}ing\b)(?!\w*thing|during|morning|evening)", re.IGNORECASE)


def parse(sentence: str) -> TemporalQuery | None:
    """The relation between two events, or None if the sentence is about one."""
    matches = sorted(_TEMPORAL_WORD.finditer(sentence), key=lambda one: _BINDING.get(one["word"].lower(), 0))
    idioms = idioms_in(sentence) if matches else []
    for match in matches:
        if any(start <= match.start("word") < end for start, end in idioms):
            continue
        relation = Relation(match["word"].lower().replace("whilst", "while"))
        head, tail = _trim(sentence[: match.start()]), sentence[match.end() :]
        is_joined = bool(match["joined"])
        if match["right"] and (relation not in _IN_SPACE or _TAKES_A_SIDE.search(head)):
            head, is_joined = _trim(sentence[: match.end("right")]), False
        if relation is Relation.THEN:
            base, context = ("", "") if _is_inside_a_clause(head, tail, is_joined) else (head, tail)
        elif head and (is_joined or _is_of_what_follows(sentence[: match.start()], relation, tail)):
            continue
        elif head:
            base, context = head, tail
        else:
            context, base = _split_fronted(tail)
        if (
            _names_an_event(base)
            and _names_an_event(context)
            and _are_two_events(relation, _trim(base), _trim(context))
        ):
            return TemporalQuery(relation, _trim(base), _with_subject(_trim(context), _trim(base)))
    return None


def idioms_in(sentence: str) -> list[tuple[int, int]]:
    return [*(match.span() for match in _IDIOM.finditer(sentence)), *phrases_in(sentence)]


def _is_inside_a_clause(head: str, tail: str, is_joined: bool) -> bool:
    """In "the man then sits" and "he is then seen", the word only links to an earlier sentence."""
    last = re.split(r"[,.;]|\band\b", head)[-1]
    before, after = words_of(last), [word for word in words_of(tail) if not is_adverb(word)]
    if is_joined or not (before and after):
        return False
    if before[-1] in AUXILIARIES and DETERMINERS.isdisjoint(before[-2:-1]):
        return True
    subject = noun_phrase(last)
    if subject and (
        after[0] == "there"
        or verb_form(before[0], "mostly_verb")
        or not (subject.has_determiner or subject.moves_itself)
    ):
        return False  # "zoom in then zoom out"
    is_verb_next = is_finite(after[0]) or (verb_form(after[0]) is Form.PLAIN and not noun_phrase(tail))
    return bool(subject and is_verb_next and (last == head or _can_act(subject)) and not may_have_verb(before))


def _is_of_what_follows(head: str, relation: Relation, tail: str) -> bool:
    """In "X, after Y, Z" it is Z that follows Y, and in "X. After, Y" it is Y that follows X."""
    stands_alone = tail.startswith(",") or (relation in _IN_SPACE and words_of(tail)[:1] == ["to"])
    return stands_alone or (head.rstrip().endswith((".", ",", ";")) and "," in tail)


def _are_two_events(relation: Relation, base: str, context: str) -> bool:
    """Not a time or the weather, as in "a beach before sunset", nor a place."""
    first, second = noun_phrase(base), noun_phrase(context)
    if second and verb_form(second.core[0]) is Form.ONGOING and not DETERMINERS.isdisjoint(second.core[1:2]):
        second = None  # "while attending a festival"
    if any(one and not one.tail and is_a(one.head, "time") and not is_a(one.head, "verb") for one in (first, second)):
        return False
    if relation not in _IN_SPACE:
        return True
    if any(verb_form(word) is Form.ONGOING for word in words_of(context)[:1]):
        return not (first and not first.tail and first.is_being)  # "a person after waking"
    thing = noun_phrase(re.split(",| and ", context)[0])
    if thing and _IN_SPACE[relation].search(base) and (thing.moves_itself or not is_a(thing.head, "deed")):
        return False
    if not second or second.tail[:1] not in ((), ("of",)):
        return True
    return not (is_a(second.head, "time") or (is_a(second.head, "weather") and not second.has_determiner))


def _with_subject(clause: str, main: str) -> str:
    """In "the girl holds the ball before throwing it", the context is "the girl throwing it"."""
    if not (lack := _LACKS_SUBJECT.match(clause)):
        return clause
    opening = subject(main)
    doer = _AROUND_A_SUBJECT.sub("", opening)
    if not (named := noun_phrase(doer)):
        return clause
    if pronoun := lack[0].strip().lower():
        # It is someone else in "the camera zooms after he jumps", and may be in "a man taps a boy while he sits".
        others = (noun_phrase(f"the {word}") for word in words_of(main)[len(words_of(opening)) + 1 :])
        is_alone = not any(one and one.is_being and one.head not in PRONOUNS for one in others)
        can_do = named.is_being and named.is_plural == (pronoun == "they") and is_alone
    else:
        can_do = _can_act(named) and (named.head == "camera" or not _OF_THE_VIEWER.match(clause))
    return f"{doer} {clause[lack.end() :]}" if can_do else clause


def _can_act(one: NounPhrase) -> bool:
    return one.moves_itself or one.head == "camera" or is_a(one.head, "body")


def _split_fronted(text: str) -> tuple[str, str]:
    """The two clauses of "[after] the dog jumps, it sits". Without a comma, split where a subject opens."""
    first, comma, second = text.partition(",")
    if comma:
        return first, second
    splits = [
        opener.start()
        for opener in _SUBJECT_OPENER.finditer(text)
        if (before := text[: opener.start()].lower().split()) and before[-1] not in _PREPOSITIONS
        if not noun_phrase(rest := _trim(text[opener.start() :])) or may_have_verb(words_of(rest))  # no object
    ]
    if not splits:
        return "", ""
    split = min(splits, key=lambda at: (not _PRONOUN.match(text, at), abs(at - len(text) / 2)))
    return text[:split], text[split:]


def _names_an_event(text: str) -> bool:
    return not _FILLERS.issuperset(re.findall(r"\w+", text.lower()))


def _trim(text: str) -> str:
    return text.strip(" \t\n,;:.!?-")
