"""Splits a sentence at its loosest link, where it has several, or one that MLLC's four words do not cover."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf

from whenabouts.query.changes import parse_change
from whenabouts.query.grammar import noun_phrase, words_of
from whenabouts.query.lexicon import Form, is_a, verb_form
from whenabouts.query.numbers import LENGTH, seconds_in
from whenabouts.query.temporal import Relation, TemporalQuery, idioms_in, parse

LINK_WORD = r"(?:before|after|while|whilst|until|till|since|between|within|then)\b"

_FLAGS = re.IGNORECASE | re.VERBOSE
_LINK = re.compile(
    rf"""(?P<joined>[,;]\ (?:(?:and|but)\ )?|\ (?:and|but)\ |\ )(?:(?:just|shortly|immediately|directly|soon)\ )?(?:
      (?:(?P<most>within|(?:less|fewer|no\ more|not\ more)\ than|under|up\ to|at\ most|in\ the)[ ]
        |(?P<least>more\ than|over|at\ least)\ |(?:about|around|roughly)\ )?
        (?P<length>{LENGTH})\ (?P<side>after|before|(?(most)of|(?!)))
    | (?P<word>before|after|(?:up\ )?until|till|(?:in\ )?between|from(?=\ .+\ (?:until|till)\ )) )\ """,
    _FLAGS,
)
_FRONTED = re.compile(rf"(?P<clause>(?:within|between|until|(?:\w+\ ){{0,2}}{LENGTH})\ [^,]+),\ (?P<rest>.+)", _FLAGS)
_IS_IN_TIME = re.compile(r"\b(?:shown|seen|appears?|comes?|came|happen\w*|occur\w*|heard|said)$", re.IGNORECASE)
_OPENS_A_CLAUSE = re.compile(r'(?:the|an?|some\w*|this|there|two|three|people|when)\b|"', re.IGNORECASE)
_LONGEST_THING = 3  # words, of what something stands between
_ROUGHLY = 0.5, 1.5  # of a length that is given with no bound


def split_chain(sentence: str) -> TemporalQuery | None:
    """In "X after Y, before Z", both are said of X. In "X after Y after Z", the second is said of Y."""
    if (fronted := _FRONTED.fullmatch(sentence.strip())) and (
        turned := list(_links("{rest}, {clause}".format_map(fronted)))
    ):
        return turned[-1][0]
    if _opens_with_a_link(sentence) or not (links := list(_links(sentence))):
        return parse(sentence)
    first, *later = links
    own = [link for link, is_joined in later if is_joined or link.relation is not first[0].relation or link.is_exact]
    if own:
        return own[-1]
    return first[0] if later or first[0].is_exact or first[0].relation is Relation.UNTIL else parse(sentence)


def _opens_with_a_link(sentence: str) -> bool:
    return bool(re.match(r"\W*(?:\w+ly |just |right |soon )?(?:before|after)\b", sentence, re.IGNORECASE))


def _links(sentence: str) -> Iterator[tuple[TemporalQuery, bool]]:
    """Each with whether a comma or an "and" comes before it."""
    idioms, previous = idioms_in(sentence), 0
    matches = [one for one in _LINK.finditer(sentence) if not any(a < one.end() - 1 <= b for a, b in idioms)]
    for match in matches:
        head, tail = sentence[: match.start()].strip(), sentence[match.end() :].strip(" .!?")
        if match.start() < previous or not (link := _link(match, sentence[previous : match.start()], tail)):
            continue
        is_joined = bool(match["joined"].strip())
        if previous or link.is_exact or not re.search(r"and|but", match["joined"], re.IGNORECASE):
            yield replace(link, base=head), is_joined
            previous = match.end() + (len(link.context) + 1 if link.closing else 0)
            if link.closing and (match["word"] or "").lower() == "from":
                return


def _link(match: re.Match[str], before: str, tail: str) -> TemporalQuery | None:
    word = (match["word"] or match["side"]).lower().split()[-1]
    if word in ("between", "from"):
        return _between(before, tail, "and" if word == "between" else "until|till")
    # Whether these are two events is told as it is for one "before" or "after".
    nearest = _LINK.split(tail, maxsplit=1)[0]
    if not (
        plain := parse(f"{before} {word if word in ('before', 'after') and not match['length'] else 'while'} {nearest}")
    ):
        return None
    context = plain.context + tail[len(nearest) :] if plain.base == before.strip(" ,.") else tail
    if word in ("until", "till"):
        return TemporalQuery(Relation.UNTIL, before, context) if _is_event(nearest) or nearest.startswith('"') else None
    if not match["length"]:
        return TemporalQuery(Relation(word), before, context)
    seconds = seconds_in(match["length"])
    gap = (
        (0, seconds)
        if match["most"]
        else (seconds, inf)
        if match["least"]
        else (seconds * _ROUGHLY[0], seconds * _ROUGHLY[1])
    )
    return TemporalQuery(Relation.NEAR if word == "of" else Relation(word), before, context, gap=gap)


def _between(base: str, tail: str, joint: str) -> TemporalQuery | None:
    """Between two things is a place, and between two events a time."""
    choices = []
    for split in re.finditer(rf",? (?:{joint}) ", tail, re.IGNORECASE):
        first, second = (
            re.sub(r"^(?:the time )?when ", "", one) for one in (tail[: split.start()], tail[split.end() :])
        )
        has_a_subject = bool(_OPENS_A_CLAUSE.match(second)) or not verb_form(second.partition(" ")[0].lower())
        is_long = min(len(first.split()), len(second.split())) > _LONGEST_THING and not noun_phrase(second)
        if joint != "and" and " and " in first:  # "he gets up from a chair and waits until"
            continue
        is_long |= first.endswith("ing") and second.endswith("ing")  # "a door opening" may pass for a thing
        if has_a_subject and (_is_event(first) or first.startswith('"') or is_long or _IS_IN_TIME.search(base)):
            fit = _is_event(first), bool(_OPENS_A_CLAUSE.match(second)), -abs(len(first) - len(second))
            choices.append((fit, TemporalQuery(Relation.BETWEEN, base, first, closing=second)))
    return max(choices, key=lambda one: one[0])[1] if choices else None


def _is_event(text: str) -> bool:
    if parse_change(text):
        return True
    if not (phrase := noun_phrase(text)):
        return len(words := words_of(text)) > 1 and any(verb_form(one) or one in ("is", "are") for one in words[1:])
    return any(verb_form(one) is Form.ONGOING for one in phrase.tail) or (
        phrase.has_determiner and is_a(phrase.head, "deed", "sound") and not phrase.is_solid
    )
