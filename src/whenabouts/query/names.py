"""Reads the names that a user has taught. "When did Rex leave?" is "when did a dog leave?", held to Rex's looks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from whenabouts.core.examples import Mention, NamedThing, Role
from whenabouts.query.lexicon import is_adjective, verb_form
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.questions.question import Footage
from whenabouts.query.subjects import category, head_noun
from whenabouts.query.words import DETERMINERS, QUOTED, is_content

_OTHER_THAN = re.compile(
    r",?\s+(?:(?:that|who|which)(?:\s+(?:is|was|are|were)(?:\s+not|n['\u2019]t)|['\u2019]s\s+not)"
    r"|(?:but\s+)?not|other\s+than|except(?:\s+for)?|besides|apart\s+from)\s+$",
    re.IGNORECASE,
)
_ANOTHER = re.compile(r",?\s+(?:n?or|and)\s+|,\s*", re.IGNORECASE)
_HAS_ARTICLE = re.compile(r"\b(?:no|an?|the|my|our)\s+$", re.IGNORECASE)
_DECOYS = {"person": ("a child", "a man"), "animal": ("a cat", "a dog"), "vehicle": ("a van", "a car")}


class _Found(NamedTuple):
    start: int
    end: int
    thing: NamedThing
    is_negated: bool


def parse_with_names(
    text: str, things: Sequence[NamedThing], literal: bool = False, footage: Footage | None = None
) -> Query:
    """Which event a name is in, and as what, shows by how the reading changes with another word in its place."""
    footage, found = footage or Footage(), [] if literal else list(_names_in(text, things))
    query = parse_query(_substituted(text, found), literal, footage)
    if not found:
        return query
    mentions: list[list[Mention]] = [[] for _ in query.leaves]
    for one in found:
        varied = parse_query(_substituted(text, found, one), literal, footage).leaves
        pairs = enumerate(zip(query.leaves, varied, strict=False))
        at, (leaf, other) = next((pair for pair in pairs if pair[1][0].event != pair[1][1].event), (0, (query, query)))
        mentions[at].append(Mention(one.thing, Role.OTHER_THAN if one.is_negated else _role(leaf, other)))
    return replace(_with_mentions(query, iter(mentions)), text=text)


def _names_in(text: str, things: Sequence[NamedThing]) -> Iterator[_Found]:
    if not things:
        return
    by_length = sorted(things, key=lambda one: -len(one.name))
    names = "|".join("(" + r"\s+".join(map(re.escape, one.name.split())) + ")" for one in by_length)
    quoted, last = [match.span() for match in QUOTED.finditer(text)], None
    # "Rex's bowl" is no sighting of Rex.
    for match in re.finditer(rf"(?<![\w-])(?:{names})(?![\w-]|['\u2019]s\b)", text, re.IGNORECASE):
        thing, (start, end) = by_length[(match.lastindex or 1) - 1], match.span()
        if any(first < start < stop for first, stop in quoted) or _is_ordinary_word(thing.name, match):
            continue
        if negation := _OTHER_THAN.search(text, last.end if last else 0, start):
            last = _Found(negation.start(), end + text[end:].startswith(","), thing, True)
        elif last and last.is_negated and _ANOTHER.fullmatch(text, last.end - (text[last.end - 1] == ","), start):
            last = _Found(last.end, end, thing, True)
        else:
            last = _Found(start, end, thing, False)
        yield last


def _is_ordinary_word(name: str, match: re.Match[str]) -> bool:
    """As "Will" is in "Will a dog come?", "rose" in "a red rose", and "mark" in "they mark the road"."""
    before, after = match.string[: match.start()].lower().split(), match.string[match.end() :].lower().split()
    if " " in name or name.islower():
        return False
    has_object = after[:1] != [] and after[0] in DETERMINERS | {"someone", "anyone", "there"}
    if match[0] == name:
        return has_object and not before
    is_in_phrase = before[-1:] != [] and (before[-1] in DETERMINERS or is_adjective(before[-1]))
    return is_in_phrase or not is_content(name.lower()) or (has_object and bool(verb_form(name.lower())))


def _substituted(text: str, found: Sequence[_Found], varied: _Found | None = None) -> str:
    for one in reversed(found):
        decoy = next(
            other
            for other in _DECOYS.get(category(one.thing.sort) or "", ("a box", "a bag"))
            if other != one.thing.sort
        )
        words = (" in red" if one.is_negated else decoy) if one is varied else "" if one.is_negated else one.thing.sort
        words = words.partition(" ")[2] if not one.is_negated and _HAS_ARTICLE.search(text, 0, one.start) else words
        text = f"{text[: one.start]}{words}{text[one.end :]}"
    return text


def _role(event: Query, varied: Query) -> Role:
    if event.exclusion and event.words_to_see == varied.words_to_see:
        return Role.LEFT_OUT
    ours, theirs = (head_noun(one.change.state if one.change else one.words_to_see) for one in (event, varied))
    return Role.COMPANION if ours == theirs else Role.SUBJECT


def _with_mentions(query: Query, of_leaves: Iterator[list[Mention]]) -> Query:
    if not query.events:
        return replace(query, mentions=tuple(next(of_leaves)))
    events = tuple(_with_mentions(one, of_leaves) for one in query.events)
    return replace(query, events=events, mentions=events[0].mentions)
