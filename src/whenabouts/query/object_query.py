"""Reads an English event as one about objects: how many of what, doing what, which way, where and for how long."""

import re
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from math import inf
from typing import Any, NamedTuple

from whenabouts.query.grammar import DETERMINERS, PREPOSITIONS, is_manner, noun_phrase, opening_phrase
from whenabouts.query.lexicon import is_a
from whenabouts.query.numbers import LENGTH, NUMBER, amount, seconds_in
from whenabouts.query.people import with_plain_people
from whenabouts.query.subjects import category


class Doing(StrEnum):
    STILL = "still"
    RUNNING = "running"
    WALKING = "walking"
    JUMPING = "jumping"
    MOVING = "moving"
    LYING = "lying"
    SITTING = "sitting"
    BENDING = "bending"
    STANDING = "standing"
    STAYING = "staying"


class Side(StrEnum):
    """The first four are in the order of a box's margins."""

    LEFT = "left"
    TOP = "top"
    RIGHT = "right"
    BOTTOM = "bottom"
    CAMERA = "camera"


class Place(NamedTuple):
    preposition: str
    name: str  # "the sofa"


@dataclass(frozen=True)
class ObjectQuery:
    text: str  # of one of them, with what it does and where
    looks: str  # the part of that which only its picture can tell
    number: tuple[float, float] | None = None  # the fewest and the most that are there at once
    doing: Doing | None = None
    towards: Side | None = None
    away_from: Side | None = None
    place: Place | None = None
    seconds: tuple[float, float] = (0, inf)  # for which it lasts
    is_at_once: bool = False  # it asks for the most that were there together
    others: tuple["ObjectQuery", ...] = ()  # which are there at the same time


_NUMBER = rf"(?P<number>{NUMBER})"
_BOUND = (
    r"(?:(?P<more>(?:more|longer) than|over)|(?P<least>at least)"
    r"|(?P<less>(?:fewer|less|shorter) than|under)|(?P<most>at most|no more than))"
)
_HOW_MANY = re.compile(rf"(?:{_BOUND} |exactly |only |just )?{_NUMBER}(?P<or_more> or more)? (?!of\b)")
_HOW_LONG = re.compile(rf" (?:for )?{_BOUND} (?P<length>{LENGTH})")
_OF_THE_VIEW = r"(?:[- ]hand)?(?: side| edge)?(?: of the (?:picture|frame|screen|view|image))?"
_SIDE = rf"(?:the )?(left|right|top|bottom|camera){_OF_THE_VIEW}"
_NO_NOUN = rf"(?=$| (?:{'|'.join(sorted(PREPOSITIONS | {'and'}))})\b)"  # "to the top shelf" is no direction
_AWAY_FROM = re.compile(rf" (?:(?:away )?from|(?=\w+ to (?:left|right)\b)) ?{_SIDE}{_NO_NOUN}")
_TOWARDS = re.compile(rf" (?:(?:to|towards?) {_SIDE}|(left|right)(?:wards?)?){_NO_NOUN}")
_AT_ONCE = re.compile(
    r"(?: (?:are|were))?(?: (?:there|here|in view))? (?:at once|at (?:the same|one|a) time|at most|together)$"
)
_THERE = re.compile(r"(?: (?:is|are|was|were))? (?:there|here|present|in view|visible)$| (?:is|are|was|were) around$")
_DETERMINER = "(?:the|an?|my|our)"
_PLACE = re.compile(
    r" (next to|in front of|close to|on top of|on|onto|in|into|inside|at|by|beside|near|behind|under|off|out of|across"
    rf"|along|over|between|through|past|towards?|to) ({_DETERMINER} .+)"
)
_PASSING = r"(?: (?:past|by|around|about|along|across|through))?"
_ANYONE = re.compile(r"^(?:some(?:one|body)|any(?:one|body)|(?:the )?people|persons?)\b")


@lru_cache(maxsize=1024)
def read_objects(event: str, literal: bool = False) -> ObjectQuery:
    text = " ".join(event.lower().strip(" .!?").split())
    if literal:
        return ObjectQuery(text, text)
    text, at_once = _without(_AT_ONCE, text)
    first, *others = re.split(r" and (?=(?:an?|the|some(?:one|body))\b)", text)
    if not (others and all((one := noun_phrase(part)) and one.moves_itself for part in (first, *others))):
        first, others = text, []
    text, number = _number(first)
    text, lasting = _without(_HOW_LONG, text)
    text = _ANYONE.sub("a person", with_plain_people(_without(_THERE, text)[0]))
    headed, away_from = _without(_AWAY_FROM, text)
    headed, towards = _without(_TOWARDS, headed)
    subject, doing = _doing(headed)
    if doing not in (Doing.RUNNING, Doing.WALKING, Doing.MOVING, Doing.JUMPING):  # "a man points to the left"
        (subject, doing), towards, away_from = _doing(text), None, None
    looks, place = read_place(subject)
    return ObjectQuery(
        text if not (towards or away_from) else headed,
        looks,
        number,
        doing,
        _side(towards),
        _side(away_from),
        place,
        _range(lasting, seconds_in(lasting["length"]), 0) if lasting else (0, inf),
        bool(at_once),
        tuple(map(read_objects, others)),
    )


def without_length(event: str) -> str:
    return _HOW_LONG.sub("", event, count=1)


def read_side(words: str) -> Side | None:
    """Of the words after "comes in" or "leaves"."""
    match = re.search(rf"(?:^|\b(?:from|to|towards?|on|at|by|through) ){_SIDE}{_NO_NOUN}", words.lower())
    return _side(match) if match and match[1] != Side.CAMERA else None


def read_place(text: str) -> tuple[str, Place | None]:
    """What is said before it, and the place. "In a red coat" is none."""
    for at in (space.start() for space in re.finditer(" ", text)):
        match = _PLACE.fullmatch(text, at)
        if match and (phrase := opening_phrase(match[2])) and not is_a(phrase.head, "clothing"):
            is_worn = match[1] == "in" and phrase.core[0] != "the" and not is_a(phrase.head, "place", "furniture")
            if not is_worn or phrase.is_vehicle:
                return text[:at], Place(match[1], match[2])
    return text, None


def _number(text: str) -> tuple[str, tuple[float, float] | None]:
    for word, fewest in _table()["groups"].items():
        if (match := re.match(rf"(?:an? )?{word}(?: of | |$)", text)) and category(text[match.end() :] or "people"):
            return text[match.end() :] or "people", (fewest, inf)
    if (match := _HOW_MANY.match(text)) and not re.match(r"(?:year|month|wheel|door|storey)", text[match.end() :]):
        value = amount(match["number"])
        return text[match.end() :], (value, inf) if match["or_more"] else _range(match, value, 1)
    return text, None


def _range(match: re.Match[str], value: float, step: float) -> tuple[float, float]:
    if match["more"] or match["least"]:
        return value + step * bool(match["more"]), inf
    return (0, value - step * bool(match["less"])) if match["less"] or match["most"] else (value, value)


def _doing(text: str) -> tuple[str, Doing | None]:
    """The text without its verb."""
    for doing, pattern in _verbs().items():
        for match in pattern.finditer(text):
            before, after = text[: match.start()], text[match.end() :]
            is_adjective = before.split()[-1] in DETERMINERS
            if is_adjective and doing in (Doing.STILL, Doing.MOVING) and after:  # "a parked car"
                return re.sub(r"\ban$", "a", before) + after, doing
            if after.split()[:1] == ["off"] and doing is Doing.MOVING and not category(before):  # as an alarm does
                continue
            if not is_adjective and (not after or is_manner(after.split()[0])) and noun_phrase(before):
                return before + re.sub(rf"^{_PASSING}$|^ to (?!{_DETERMINER} ).*", "", after), doing
    return text, None


def _without(pattern: re.Pattern[str], text: str) -> tuple[str, re.Match[str] | None]:
    return pattern.sub("", text, count=1), pattern.search(text)


def _side(match: re.Match[str] | None) -> Side | None:
    return Side(next(filter(None, match.groups()))) if match else None


@cache
def _verbs() -> dict[Doing, re.Pattern[str]]:
    helper = r"(?: (?:who|that))?(?: (?:is|are|was|were|has|have))?"
    return {Doing(name): re.compile(rf"{helper} (?:{one})(?![\w-])") for name, one in _table()["doings"].items()}


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files("whenabouts").joinpath("data/motions.toml").read_text("utf-8"))
