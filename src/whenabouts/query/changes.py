"""Finds the change that an English sentence tells of. No single frame shows one, but the frames on each side do."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files

from whenabouts.query.grammar import (
    DETERMINERS,
    ONE,
    PREPOSITIONS,
    PRONOUNS,
    NounPhrase,
    has_clause,
    is_manner,
    noun_phrase,
    opening_phrase,
    words_of,
)
from whenabouts.query.lexicon import Form, is_a, is_adjective, is_adverb, is_phrase, is_plural, verb_form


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
    rest: str = ""  # the words after the verb, which may say where


@dataclass(frozen=True)
class _Rule:
    """One of those in data/changes.toml."""

    kind: Kind
    verb: re.Pattern[str]
    state: str
    who: str
    object: str | None = None
    thing: str = "movable"
    is_passive: bool = False


def _is_movable(one: NounPhrase) -> bool:
    is_fixed = is_a(one.head, "body", "landform", "place") and not (one.is_vehicle or is_a(one.head, "container"))
    return one.is_solid and not is_fixed and one.tail[:1] in ((), ("of",), ("and",), ("with",), ("in",), ("on",))


def _is_carried(one: NounPhrase) -> bool:
    """Taking a bag moves it, as taking a bath, a sip or a photo does not."""
    is_done = is_a(one.head, "deed", "picture", "mostly_verb") and not is_a(one.head, "container")
    return _is_movable(one) and not is_done


def _is_belonging(one: NounPhrase) -> bool:
    """With no word of where from, a pill is swallowed, a bus ridden, a seat sat on, and one's coat taken off."""
    is_used = is_a(one.head, "drug", "boarded") or one.head == "seat"
    is_worn = is_a(one.head, "clothing") and one.core[0] in ("his", "her", "their", "my")
    return _is_carried(one) and not (is_used or is_worn or one.is_being)


_NAMES: dict[str, Callable[[NounPhrase], bool]] = {
    "anything": lambda one: True,
    "solid": lambda one: one.is_solid,
    "mover": lambda one: one.moves_itself,
    "doer": lambda one: one.moves_itself or is_a(one.head, "body"),
    "being": lambda one: one.is_being,
    "vehicle": lambda one: one.is_vehicle,
    "standing": lambda one: one.moves_itself or (one.is_solid and not is_a(one.head, "body", "clothing", "stuff")),
    "happening": lambda one: not (one.moves_itself or is_a(one.head, "time")) and _is_happening(one),
    "movable": _is_movable,
    "carried": _is_carried,
    "belonging": _is_belonging,
    "enclosure": lambda one: one.is_vehicle or is_a(one.head, "place"),
    "transport": lambda one: is_a(one.head, "boarded"),
}
_LONGEST_SUBJECT, _LONGEST_BARE_REST = 9, 2  # words
_OPENING = re.compile(
    r"(?:(?:and|then|next|now|later|after(?:wards)?|when|how many|we see|(?:the )?(?:first|last) time"
    r"|\w{4,}ly(?=,))\b,? ?)*",
    re.IGNORECASE,
)
_HELPERS = frozenset(
    "is are was were has have been being gets got get seen shown then first last also both all".split()
)
_HEDGES = frozenset({"nearly", "barely", "hardly", "scarcely", "rarely"})
_PASSIVE = re.compile(r"\b(?:is|are|was|were|been|being|gets|got|get)\b", re.IGNORECASE)
_DOORWAY = re.compile(r"\b(into|out of) (?!(?:the )?(?:\w*room|view|sight|frame|shot|picture)\b)", re.IGNORECASE)
_HIDDEN_SIDES = (Kind.APPEARS, "out of"), (Kind.DISAPPEARS, "into")
_LOOKS = re.compile(r" (?:carrying|wearing|holding|pushing|dressed|with(?= an? )) .+", re.IGNORECASE)
_ANYONE = re.compile(r"^(?:some(?:one|body)|he|she|they|who|people|person)\b", re.IGNORECASE)
_WHEN = re.compile(
    r"(?:(?:last|this|every) \w+|today|yesterday|tonight|home|left|right|first|early|late)\b", re.IGNORECASE
)


def parse_change(sentence: str, is_verb_plain: bool = False) -> Change | None:
    """`is_verb_plain` if the sentence followed "did", so that its verb need not agree with its subject."""
    sentence = " ".join(sentence.split()).strip(".!?")
    sentence = _OPENING.sub("", sentence, count=1)
    for space in list(re.finditer(" ", sentence))[: _LONGEST_SUBJECT + 3]:
        before, after = sentence[: space.start()], sentence[space.end() :]
        who = _without_helpers(before)
        for rule in _rules():
            if (match := rule.verb.match(after)) and _fits(rule, who, before[len(who) :], match, is_verb_plain):
                rest = _own_rest(who, match["rest"], is_verb_plain)
                if not _says_no_more(rule, rest):
                    continue
                state = rule.state.format_map(match.groupdict() | {"who": _ANYONE.sub("a person", who), "rest": rest})
                if state == _ANYONE.sub("a person", who) and (looks := _LOOKS.search(rest)):
                    state += looks[0]
                # Whoever comes into a shop, or goes out of it, is seen from inside.
                door = _DOORWAY.search(sentence)
                has_doorway = (rule.kind, door and door[1].lower()) in _HIDDEN_SIDES
                is_bare = len(match["rest"].split()) <= _LONGEST_BARE_REST
                return Change(rule.kind, " ".join(state.split()), is_bare, has_doorway, rest.strip())
    return None


def _without_helpers(before: str) -> str:
    """The subject, of the words before a verb."""
    subject, _, last = before.rpartition(" ")
    is_how = last.endswith("ly") and is_adverb(last) and last not in _HEDGES
    return _without_helpers(subject) if subject and (is_how or last.lower() in _HELPERS) else before


def _fits(rule: _Rule, who: str, helpers: str, match: re.Match[str], is_verb_plain: bool) -> bool:
    subject, verb = noun_phrase(who), words_of(match["all"])
    if not subject or len(who.split()) > _LONGEST_SUBJECT or not _NAMES[rule.who](subject):
        return False
    if subject.head == "camera" and not match.groupdict().get("verb"):  # it is never in its own view
        return False
    follows_be = bool(_PASSIVE.search(helpers))
    if rule.is_passive:  # a question may have taken its "was": "a bottle taken"
        is_in_voice = follows_be or "behind" in verb or not (subject.is_being or verb[0] == "left")
    else:
        is_in_voice = not follows_be or verb[0].endswith("ing")
    is_verb = bool(helpers) or _is_a_verb(subject, verb, words_of(match["rest"]), is_verb_plain)
    return is_in_voice and is_verb and _has_its_object(rule, match)


def _is_a_verb(subject: NounPhrase, verb: list[str], rest: list[str], is_verb_plain: bool) -> bool:
    """Not the last noun of the words before it, as in "national parks" and "a tree with red leaves"."""
    word, following = verb[0], [*verb[1:], *rest, ""][0]
    if word != "left" and (verb_form(word) in (Form.PAST, Form.ONGOING) or verb_form(word, "only_verb")):
        return True
    if following in DETERMINERS or following.endswith("ing") or (subject.head in PRONOUNS and not subject.tail):
        return True
    last = [*subject.core, *subject.tail][-1]
    agrees = is_verb_plain or word == "left" or word.endswith("s") != subject.is_plural
    if verb[1:]:  # a particle follows: "walks away"
        return agrees or (subject.moves_itself and not subject.tail)
    if is_phrase(last, word) and not (subject.has_determiner and subject.is_vehicle):
        return False
    if subject.tail:
        return agrees and _is_closed(subject.tail, word)
    return agrees and (subject.has_determiner or subject.moves_itself or is_a(subject.head, "sound", "weather"))


def _is_closed(tail: tuple[str, ...], word: str) -> bool:
    """Whether the word cannot go on with it: "with a hat" takes no plural, and "in red" is complete."""
    opens = max((at for at, one in enumerate(tail) if one in PREPOSITIONS | DETERMINERS), default=0)
    if word.endswith("s") and tail[opens] in ONE:
        return True
    last = noun_phrase(tail[-1])
    return (
        is_a(tail[-1], "clothing")
        or (tail[-2:-1] == ("in",) and is_adjective(tail[-1]))
        or bool(last and last.is_being)
    )


def _has_its_object(rule: _Rule, match: re.Match[str]) -> bool:
    parts = match.groupdict()
    if parts.get("thing") and not ((thing := noun_phrase(parts["thing"])) and _NAMES[rule.thing](thing)):
        return False
    if parts.get("where"):  # what is put on a face, or taken off it, does not rest
        place = opening_phrase(parts["where"].removeprefix("of "))
        if has_clause(parts["where"]) or (place and is_a(place.head, "body")):
            return False
    if (verb := parts.get("verb")) and (verb in DETERMINERS | PRONOUNS or is_a(verb, "time") or is_plural(verb)):
        return False
    if rule.object and rule.object != "any":
        place = opening_phrase(match["rest"].strip().removeprefix("of "))
        return bool(place and _NAMES[rule.object](place))
    return True


def _own_rest(who: str, rest: str, is_verb_plain: bool) -> str:
    """Without a second change, as that of "a car pulls in and stops"."""
    first, *second = re.split(r",? and ", rest)
    return first if len(second) == 1 and parse_change(f"{who} {second[0]}", is_verb_plain) else rest


def _says_no_more(rule: _Rule, rest: str) -> bool:
    """A sentence that goes on to something else is a description, most of which a change would lose."""
    if has_clause(rest):
        return False
    words = words_of(rest)
    return not words or bool(rule.object) or is_manner(words[0]) or bool(_WHEN.match(rest.strip()))


def _is_happening(one: NounPhrase) -> bool:
    return is_a(one.head, "intangible", "weather", "sound", "deed", "show", "stuff")


@cache
def _rules() -> list[_Rule]:
    table = tomllib.loads(files("whenabouts").joinpath("data/changes.toml").read_text("utf-8"))
    words = {name: f"(?:{pattern})" for name, pattern in table["words"].items()}

    def compiled(verb: str) -> re.Pattern[str]:
        return re.compile(rf"(?P<all>{verb.format_map(words)})(?![\w'-])(?P<rest>.*)", re.IGNORECASE)

    return [
        _Rule(Kind(rule["kind"]), compiled(verb), **{key: rule[key] for key in rule.keys() - {"kind", "verbs"}})
        for rule in table["rules"]
        for verb in rule["verbs"]
    ]
