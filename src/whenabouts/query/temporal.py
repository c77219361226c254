"""Splits "X before Y" and its kin into the event that is asked for and the event that places it."""

import re
from dataclasses import dataclass
from enum import StrEnum

from whenabouts.query.actions import subject
from whenabouts.query.grammar import AUXILIARIES, PRONOUNS, is_finite, noun_phrase, words_of
from whenabouts.query.lexicon import Form, is_a, is_adverb, phrases_in, verb_form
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
    (?: (?P<joined>and|but)\s+ )?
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
# After these, the word says where a thing is: "runs after a ball", "stands before a crowd".
_IN_SPACE = {
    Relation.AFTER: re.compile(r"\b(?:runs?|ran|running|go(?:es|ing)?|went|follow(?:s|ed|ing)?)$", re.IGNORECASE),
    Relation.BEFORE: re.compile(r"\b(?:(?:stand|kneel|sitt?|perform|speak)(?:s|ing)?|stood|sat)(?: down)?$", re.I),
}
# Of several temporal words, the loosest splits the sentence: "(X while Y) before Z".
_BINDING = {"then": 1, "while": 2, "whilst": 2}
_LACKS_SUBJECT = re.compile(r"(?:he|she|they)\s+|(?=\w{2,}ing\b)(?!\w*thing|during|morning|evening)", re.IGNORECASE)


def parse(sentence: str) -> TemporalQuery | None:
    """The relation between two events, or None if the sentence is about one."""
    matches = sorted(_TEMPORAL_WORD.finditer(sentence), key=lambda one: _BINDING.get(one["word"].lower(), 0))
    idioms = [*(match.span() for match in _IDIOM.finditer(sentence)), *phrases_in(sentence)] if matches else []
    for match in matches:
        if any(start <= match.start("word") < end for start, end in idioms):
            continue
        relation = Relation(match["word"].lower().replace("whilst", "while"))
        head, tail = _trim(sentence[: match.start()]), sentence[match.end() :]
        if relation is Relation.THEN:
            base, context = ("", "") if _is_inside_a_clause(head, tail, bool(match["joined"])) else (head, tail)
        elif head and _opens_a_clause(sentence[: match.start()], match, tail):
            continue
        elif head:
            base, context = head, tail
        else:
            context, base = _split_fronted(tail)
        if _names_an_event(base) and _names_an_event(context) and _are_two_events(relation, base, context):
            return TemporalQuery(relation, _trim(base), _with_subject(_trim(context), _trim(base)))
    return None


def _is_inside_a_clause(head: str, tail: str, is_joined: bool) -> bool:
    """In "the man then sits" and "he is then seen", the word only links to an earlier sentence."""
    last = re.split(r",|\band\b", head)[-1]
    before, after = words_of(last), [word for word in words_of(tail) if not is_adverb(word)]
    if is_joined or not (before and after):
        return False
    if before[-1] in AUXILIARIES:
        return True
    subject = noun_phrase(last)
    is_verb_next = is_finite(after[0]) or (verb_form(after[0]) is Form.PLAIN and not noun_phrase(tail))
    return bool(subject and is_verb_next and (last == head or subject.moves_itself))


def _opens_a_clause(head: str, word: re.Match[str], tail: str) -> bool:
    """In "X, and after Y, Z" it is Z that follows Y, and in "X. After, Y" it is Y that follows X."""
    is_joined = bool(word["joined"]) and "right" not in word[0]  # "left and right before"
    return tail.startswith(",") or is_joined or (head.rstrip().endswith((".", ",", ";")) and "," in tail)


def _are_two_events(relation: Relation, base: str, context: str) -> bool:
    """Not a time or the weather, as in "a beach before sunset", nor a place."""
    first, second = noun_phrase(_trim(base)), noun_phrase(_trim(context))
    if any(one and not one.tail and is_a(one.head, "time") and not is_a(one.head, "verb") for one in (first, second)):
        return False
    if not second or relation not in _IN_SPACE or second.tail[:1] not in ((), ("of",)):
        return True
    is_where = _IN_SPACE[relation].search(_trim(base)) and (second.is_solid or second.is_being)
    is_when = is_a(second.head, "time") or (is_a(second.head, "weather") and not second.has_determiner)
    return not (is_where or (is_when and verb_form(second.core[0]) is not Form.ONGOING))


def _with_subject(clause: str, main: str) -> str:
    """In "the girl holds the ball before throwing it", the context is "the girl throwing it"."""
    if not ((lack := _LACKS_SUBJECT.match(clause)) and (doer := subject(main))):
        return clause
    named = [one for word in words_of(doer) if (one := noun_phrase(word if word in PRONOUNS else f"the {word}"))]
    if pronoun := lack[0].strip().lower():  # not the camera, in "the camera zooms in after he jumps"
        can_do = any(one.is_being and one.is_plural == (pronoun == "they") for one in named)
    else:
        can_do = any(one.moves_itself or one.head == "camera" or is_a(one.head, "body") for one in named)
    return f"{doer} {clause[lack.end() :]}" if can_do else clause


def _split_fronted(text: str) -> tuple[str, str]:
    """The two clauses of "[after] the dog jumps, it sits". Without a comma, split where a subject opens."""
    first, comma, second = text.partition(",")
    if comma:
        return first, second
    splits = [
        opener.start()
        for opener in _SUBJECT_OPENER.finditer(text)
        if (before := text[: opener.start()].lower().split()) and before[-1] not in _PREPOSITIONS
        if not noun_phrase(_trim(text[opener.start() :]))  # an object
    ]
    if not splits:
        return "", ""
    split = min(splits, key=lambda at: (not _PRONOUN.match(text, at), abs(at - len(text) / 2)))
    return text[:split], text[split:]


def _names_an_event(text: str) -> bool:
    return not _FILLERS.issuperset(re.findall(r"\w+", text.lower()))


def _trim(text: str) -> str:
    return text.strip(" \t\n,;:.!?-")
