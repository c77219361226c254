"""Finds the change that an English sentence tells of. No single frame shows one, but the frames on each side do."""

import re
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files

from whenabouts.query.words import DETERMINERS, PREPOSITIONS


class Kind(StrEnum):
    APPEARS = "appears"
    DISAPPEARS = "disappears"
    COMES_TO_REST = "comes to rest"  # is put down, or parks
    LEAVES_REST = "leaves rest"  # is taken, or sets off
    STARTS = "starts"
    STOPS = "stops"

    @property
    def is_onset(self) -> bool:
        return self in (Kind.APPEARS, Kind.COMES_TO_REST, Kind.STARTS)

    @property
    def is_of_rest(self) -> bool:
        return self in (Kind.COMES_TO_REST, Kind.LEAVES_REST)


@dataclass(frozen=True)
class Change:
    kind: Kind
    state: str  # the thing that appears or rests, or what starts or stops
    is_bare: bool  # the sentence tells of nothing else, so it is no caption of a whole shot
    has_doorway: bool  # it is into or out of something, which may not be the camera's view


_LONGEST_SUBJECT, _LONGEST_BARE_REST = 9, 2  # words
_SUBJECT = r"(?P<who>.*?\w)(?:\s(?:is|are|was|were|has|have|been|being|gets|got|get|then|first|last))*?\s"
_DOORWAY = re.compile(r"\b(?:into|out of) (?!(?:the )?(?:\w*room|view|sight|frame|shot|picture)\b)", re.IGNORECASE)
_ANYONE = re.compile(r"^(?:some(?:one|body)|he|she|they|people|person)\b", re.IGNORECASE)
_NOT_BEFORE_A_VERB = (DETERMINERS | PREPOSITIONS) - {"up", "down", "out", "off", "this"} | {"and"}


def parse_change(sentence: str) -> Change | None:
    sentence = " ".join(sentence.split()).strip(".!")
    for kind, pattern, state in _rules():
        if not (match := pattern.fullmatch(sentence)):
            continue
        who = _ANYONE.sub("a person", match["who"])
        if len(who.split()) > _LONGEST_SUBJECT or who.split()[-1].lower() in _NOT_BEFORE_A_VERB:
            continue  # "turns to the left", "a pile of leaves"
        is_bare = len(match["rest"].split()) <= _LONGEST_BARE_REST
        state = " ".join(state.format_map(match.groupdict() | {"who": who}).split())
        return Change(kind, state, is_bare, kind in (Kind.APPEARS, Kind.DISAPPEARS) and bool(_DOORWAY.search(sentence)))
    return None


@cache
def _rules() -> list[tuple[Kind, re.Pattern[str], str]]:
    table = tomllib.loads(files("whenabouts").joinpath("data/changes.toml").read_text("utf-8"))
    words = {name: f"(?:{pattern})" for name, pattern in table["words"].items()}
    return [
        (Kind(rule["kind"]), re.compile(rf"{_SUBJECT}(?:{verb.format_map(words)})\b(?P<rest>.*)", re.I), rule["state"])
        for rule in table["rules"]
        for verb in rule["verbs"]
    ]
