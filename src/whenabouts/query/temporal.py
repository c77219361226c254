"""Splits "X before Y" and its kin into the event that is asked for and the event that places it."""

import re
from dataclasses import dataclass
from enum import StrEnum

from whenabouts.query.actions import subject
from whenabouts.query.words import PREPOSITIONS


class Relation(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    THEN = "then"
    WHILE = "while"


@dataclass(frozen=True)
class TemporalQuery:
    """`base` happens before, after or while `context` does. For THEN, `base` comes first and both are meant."""

    relation: Relation
    base: str
    context: str


_TEMPORAL_WORD = re.compile(
    r"""(?<![\w-])
    (?: (?:and|but)\s+ )?
    (?: (?:just|right|shortly|immediately|directly|soon)\s+ )?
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
    | (?P<repeated>\w+)\s+after\s+(?P=repeated) | after\s+(?:party|effects|dark|(?:all|another|the\s+other)\W*$)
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
_BARE_SUBJECT = re.compile(r"(?:the|an?|this|these)\s+\w+", re.IGNORECASE)
# Of several temporal words, the loosest splits the sentence: "(X while Y) before Z".
_BINDING = {"then": 1, "while": 2, "whilst": 2}
_LACKS_SUBJECT = re.compile(r"(?:he|she|they)\s+|(?=\w{2,}ing\b)(?!\w*thing|during|morning|evening)", re.IGNORECASE)


def parse(sentence: str) -> TemporalQuery | None:
    """The relation between two events, or None if the sentence is about one."""
    idioms = [match.span() for match in _IDIOM.finditer(sentence)]
    for match in sorted(_TEMPORAL_WORD.finditer(sentence), key=lambda one: _BINDING.get(one["word"].lower(), 0)):
        if any(start <= match.start("word") < end for start, end in idioms):
            continue
        relation = Relation(match["word"].lower().replace("whilst", "while"))
        head, tail = _trim(sentence[: match.start()]), sentence[match.end() :]
        if relation is Relation.THEN:
            # In "the man then sits", the word only links to an earlier sentence.
            is_adverb = _BARE_SUBJECT.fullmatch(head) and not _SUBJECT_OPENER.match(_trim(tail))
            base, context = ("", "") if is_adverb else (head, tail)
        elif head:
            base, context = head, tail
        else:
            context, base = _split_fronted(tail)
        if _names_an_event(base) and _names_an_event(context):
            return TemporalQuery(relation, _trim(base), _with_subject(_trim(context), _trim(base)))
    return None


def _with_subject(clause: str, main: str) -> str:
    """In "the girl holds the ball before throwing it", the context is "the girl throwing it"."""
    lack = _LACKS_SUBJECT.match(clause)
    return f"{doer} {clause[lack.end() :]}" if lack and (doer := subject(main)) else clause


def _split_fronted(text: str) -> tuple[str, str]:
    """The two clauses of "[after] the dog jumps, it sits". Without a comma, split where a subject opens."""
    first, comma, second = text.partition(",")
    if comma:
        return first, second
    splits = [
        opener.start()
        for opener in _SUBJECT_OPENER.finditer(text)
        if (before := text[: opener.start()].lower().split()) and before[-1] not in _PREPOSITIONS
    ]
    if not splits:
        return "", ""
    split = min(splits, key=lambda at: (not _PRONOUN.match(text, at), abs(at - len(text) / 2)))
    return text[:split], text[split:]


def _names_an_event(text: str) -> bool:
    return not _FILLERS.issuperset(re.findall(r"\w+", text.lower()))


def _trim(text: str) -> str:
    return text.strip(" \t\n,;:.!?-")
