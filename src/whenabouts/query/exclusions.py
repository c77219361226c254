"""Splits "a street with no cars" into what must be there and what must not. An encoder would read it as cars."""

import re
from dataclasses import dataclass

from whenabouts.query.subjects import CATEGORY_NAMES, category
from whenabouts.query.words import PREPOSITIONS

PEOPLE, VEHICLES = CATEGORY_NAMES["person"], CATEGORY_NAMES["vehicle"]

_ROADS = r"street|road|lane|motorway|highway|drive(?:way)?|car\s*park|parking\s+\w+|lot|garage|junction|bridge|yard"
_PLACES = rf"""{_ROADS}|\w*room|hall(?:way)?|corridor|office|kitchen|shop|store|house|lobby|entrance|doorway|porch
    |garden|park|playground|pavement|sidewalk|walkway|path|platform|square|beach|field|pitch|court|gym|pool|stage
    |warehouse|restaurant|bar|station|stairs|lift|elevator|scene|frame|picture|view|desk|chair|seat|bench|sofa|bed"""
_EMPTY = re.compile(
    rf"""(?P<before>.*?)\b(?:empty|deserted|unoccupied)\s+(?P<place>(?:\w+\s+)?(?:{_PLACES})s?)(?P<after>\s+(?:at|in|on)\s.*|)
    | (?P<subject>(?:\w+\s+){{1,2}}?(?:{_PLACES})s?)\s+(?:(?:is|was|are|were|stands)\s+)?(?:empty|deserted|unoccupied)
    | empty""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(
    r"""(?:,\s*|\b) (?:(?:but|and|with|where|when|that|which|who)\s+)? (?:there\s+(?:is|are|was|were)\s+)?
    (?: (?P<nobody>nobody|no[\s-]?one(?!\w)|without\s+any(?:one|body))
      | (?P<no>no|without(?:\s+any)?|except(?:\s+for)?|(?:has|have)\s+no) (?=\s)
      | (?P<not>(?:(?:is|are|was|were|does|do|did)\s+)?not|(?:is|are|was|were|does|do|did)n['\u2019]t) (?=\s) )""",
    re.IGNORECASE | re.VERBOSE,
)
# These rule nothing out, or nothing that can be seen, or are advice in a list of steps.
_IDIOM = re.compile(
    r"""\b(?: no\s+(?:need|longer|more|matter|doubt|way|\d+|(?:parking|entry|smoking|exit)\s+signs?)
    | not\s+(?:only|just) | (?:says?|saying|said|reads?|reading|or)\s+not? | (?:how|what|why)\s+not | not\s+to
    | (?:no|without(?:\s+any)?)\s+(?:sound|audio|music|words|talking|speaking|narration|commentary) )\b
    | ^do(?:\s+not|n['\u2019]t)\b | "[^"]*" | “[^”]*” """,
    re.IGNORECASE | re.VERBOSE,
)
_IN_VIEW = re.compile(
    r"(?:(?:is|are|was|were)\s+)?(?:around|about|there|here|home|present|visible|at\s+all|in\s+(?:it|view|sight|shot))$",
    re.IGNORECASE,
)
_PLACING = "|".join(sorted(PREPOSITIONS - {"of", "with", "without", "up", "down", "off", "out", "to", "for"}))
_PLACE = re.compile(rf"(?:^|\s)(?:(?:is|are|was|were)\s+)?(?:{_PLACING})\s+(?=(?:the|my|our|this)\s)", re.IGNORECASE)
_OR = re.compile(r"\s*,\s*(?:n?or\s+)?|\s+(?:n?or|and(?=\s+no\s))\s+(?:no\s+)?", re.IGNORECASE)
_NOT_A_PLACE = re.compile(r"(?:the|an?)?\s*(?:scene|frame|picture|view)?", re.IGNORECASE)


@dataclass(frozen=True)
class Exclusion:
    wanted: str  # it may be empty, as in "nobody around"
    unwanted: tuple[str, ...]


def split_exclusions(sentence: str) -> Exclusion | None:
    text = sentence.strip(" \t\n.!")
    idioms = [one.span() for one in _IDIOM.finditer(text)]
    for match in _NEGATION.finditer(text):
        if not any(start < match.end() <= end for start, end in idioms):
            return _negated(text[: match.start()].strip(), match, text[match.end() :].strip())
    return _emptied(text)


def _negated(head: str, negation: re.Match[str], tail: str) -> Exclusion | None:
    tail = _IN_VIEW.sub("", tail).strip()
    if negation["not"]:
        if not head:
            return Exclusion("", (tail,)) if tail else None
        if not tail:  # "the car is not there"
            return Exclusion("", (head,))
        return Exclusion(head, (tail if re.match(r"(?:an?|the)\s", tail, re.IGNORECASE) else f"{head} {tail}",))
    thing, *place = _PLACE.split(tail, maxsplit=1)
    wanted = head or "".join(place)
    if negation["nobody"]:
        return Exclusion(wanted, (f"{PEOPLE} {re.sub('^(?:is|was) ', '', thing)}".strip(),))
    things = [one for one in _OR.split(thing) if one]
    if category(head):  # "a man with a hat" is easier to see than "a hat"
        things = [one if category(one) else f"{head} with {one}" for one in things]
    return Exclusion(wanted, tuple(things)) if things else None


def _emptied(text: str) -> Exclusion | None:
    """An empty glass is a kind of glass, which an encoder knows. An empty street lacks people and traffic."""
    if not (match := _EMPTY.fullmatch(text)) or (match["before"] or "").lower().strip() not in ("", "a", "an", "the"):
        return None
    place = match["subject"] or (f"the {match['place']}{match['after']}" if match["place"] else "")
    has_traffic = _NOT_A_PLACE.fullmatch(place) or re.search(rf"\b(?:{_ROADS})s?\b", place, re.IGNORECASE)
    return Exclusion("" if _NOT_A_PLACE.fullmatch(place) else text, (PEOPLE, VEHICLES) if has_traffic else (PEOPLE,))
