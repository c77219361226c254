"""Puts an owner's words for who is there, who comes and who goes into the few that are read from paths."""

import re
from collections.abc import Iterator

from whenabouts.query.changes import parse_change
from whenabouts.query.grammar import PREPOSITIONS, NounPhrase, noun_phrase
from whenabouts.query.lexicon import is_verb_of, singular
from whenabouts.query.numbers import LENGTH
from whenabouts.query.people import with_plain_people

ANYTHING = "anything"  # the event of all that moves or is heard
_COMES, _LEAVES, _WAITS, _PASSES = "comes in", "leaves", "waits", "goes past"

NOUN_EVENTS = {
    **dict.fromkeys("arrival entry entrance".split(), f"someone {_COMES}"),
    **dict.fromkeys("departure exit".split(), f"someone {_LEAVES}"),
    **dict.fromkeys("visit stay footfall company".split(), "someone"),
    **dict.fromkeys("activity movement motion action event happening detection thing life".split(), ANYTHING),
    **dict.fromkeys("gap lull".split(), "nobody"),
    "fall": "someone falls",
}

_FLAGS = re.IGNORECASE | re.VERBOSE
_RECORDING = r"(?:camera|cam|cctv|video|film|tape|footage|recording|clip)s?"
_FILLER = re.compile(
    rf"""(?:^|,?\ )(?: ever | at\ all | actually | exactly | really | roughly | else | yet | so\ far | please | each$
    | anywhere | of\ the\ day$
    | in\ (?:total|all$) | altogether | overall | on\ average | usually | typically | at\ (?:any|some)\ (?:point|time)
    | (?:(?:caught|captured|picked\ up)\ )?(?:on|in|by)\ (?:(?:the|this|these|my|our|any)\ )?{_RECORDING}$ )(?!\w)""",
    _FLAGS,
)
_SEEN = r"""(?: seen? | saw | spot(?:ted)? | notic\w+ | detect\w* | record(?:ed)? | catch | caught | captur\w+
    | pick(?:ed)?\ up | hear | heard | find | found | count(?:ed)? )"""
_WITNESS = rf"(?:you|we|i|it|(?:the|my|our|any)\ {_RECORDING})"
_FRAME = re.compile(
    rf"""^(?: there(?:\ (?:is|are|was|were|been|has\ been|have\ been))?\  | {_WITNESS}\ {_SEEN}\ (?=\S)
    | (?:we|i)\ (?:have|had|get|got|receive\w?)\ (?=m?any|an?\ |some|\w+s\b)
    | (?:(?:any|a)\ )?(?:sign|sighting|trace|{_RECORDING}|picture)s?\ of\ )
    | \ (?:(?:did|do|does|has|have|can)\ )?(?:{_WITNESS}\ {_SEEN}|(?:we|i)\ (?:have|had|get|got))$""",
    _FLAGS,
)
_HAPPENS = re.compile(
    r"""(?:(?:some|any|every)thing|what|much|it)?\ ?(?:(?:is|was|has|been|has\ been)\ ?)?
    (?:happen(?:s|ed|ing)?|go(?:ing|es)?\ on|went\ on|occur(?:s|red)?|mov(?:es?|ed|ing)|up)?(?:\ ?(?:here|there))?""",
    _FLAGS,
)
_HELPER = re.compile(r"^(?:(?:is|are|was|were|has|have|had|been|did|do|does|who|that|all)(?: |$))+", re.IGNORECASE)
_THE_PLACE = r"(?:the|my|our|this)\ (?:room|house|home|building|place|premises|property|flat|apartment|area|view|frame)"
_HERE = re.compile(rf"(?:^|\ )(?:here|there|us|me|(?:(?:in|at|to|on|inside|around)\ )?{_THE_PLACE})(?=$|\ )", _FLAGS)
_EMPTY = re.compile(
    rf"^(?:(?:{_THE_PLACE}|it)\ (?:(?:is|was)\ )?empty|no(?:body|\ one)\ (?:in|at)\ {_THE_PLACE})$", _FLAGS
)
_OCCUPIED = re.compile(rf"^(?:{_THE_PLACE}|it)\ (?:been\ )?(?:occupied|in\ use|used|visited)$", _FLAGS)
_RELATIVE = re.compile(r"^((?:the )?\w+) (?:who|that|which)(?= \w)", re.IGNORECASE)
_BEGINS = re.compile(r" (?:start|beg[ia]n)\w* (arriving|leaving|coming in|showing up|turning up)$", re.IGNORECASE)
_ENTERED = re.compile(rf"^{_THE_PLACE}\ entered$", _FLAGS)
_PRESENT = re.compile(
    rf"""| (?:still\ )?(?:around|about|round|in|inside|outside|by|over|home|at\ home|present|visible|in\ (?:view|sight))
    | still | {_SEEN}(?:\ (?:in|around))? | shown | last(?:s|ed)?
    | (?:spend|spent|spends)(?:\ time)? | (?:pay|paid)\ a\ visit
    | call(?:s|ed)?(?:\ (?:by|round|in))? | (?:stop|drop|swing|swung|pop)\w*\ (?:by|round|around|over)
    | (?:com|cam)(?:es?|ing)\ (?:by|round|around|over|to\ visit)""",
    _FLAGS,
)
_PARTICLES = {
    **dict.fromkeys(("in", "inside", "indoors", "back", "back in"), _COMES),
    **dict.fromkeys(("out", "outside", "off", "away"), _LEAVES),
    **dict.fromkeys(("past", "by", "through"), _PASSES),
}
# With a particle these mean only to come or to go, though they are no verbs of travel alone.
_LIGHT_VERB = re.compile(r"(?:pop|drop|head|nip|step|slip|clear|check|clock|brea?k|broke|get|got|barg|burst|let)\w*")
_NOT_A_WAY = re.compile(r"(?:pass|fall|fell|turn|jump|drop(?!\w* in))")
_ARRIVES = re.compile(
    r"show(?:ed)?|(?:turn|show|rock|pitch|roll)\w* up|(?:get|got|gotten|came|come|comes|make it|made it) home"
)
_WENT_TO = re.compile(
    r"(?:(?:com(?:es?|ing)|came|go(?:es)?|went|gone)(?: up)? to|to|visit\w*|approach\w*) ((?:the|my|our) .+)"
)
_STAYING = re.compile(
    rf" (?:for )?(?:(?:more|less|longer|shorter) than |over |under |at least |at most )?{LENGTH}$", re.I
)
_AT_ONCE = re.compile(" at once$")
_PARTICIPLES = {"taken": "took", "stolen": "stole", "fallen": "fell", "driven": "drove", "gone": "went"}
_LONGEST_SUBJECT = 9  # words


def plain_event(event: str) -> str:
    """What is not known is left as it is, and so is looked for in the pictures."""
    text = _FILLER.sub("", event).strip()
    while (shorter := _FRAME.sub("", text)) != text:
        text = shorter
    if _HAPPENS.fullmatch(text):
        return ANYTHING
    text = _RELATIVE.sub(r"\1", _BEGINS.sub(r" \1", text))
    text = re.sub(r"\bany(?=one\b|body\b|thing\b)", "some", text, flags=re.IGNORECASE)
    text = re.sub(
        r"^(?:any|all(?: of)? the|all|every|each|other|many(?= \w+s$)) (?:other )?", "", text, flags=re.IGNORECASE
    )
    text = re.sub(
        rf"({LENGTH}) (?:here|there|in {_THE_PLACE})$", r"\1", _ENTERED.sub(f"someone {_COMES}", text), flags=re.I
    )
    lasting = found[0] if (found := _STAYING.search(text) or _AT_ONCE.search(text)) else ""
    text = _OCCUPIED.sub("someone", _EMPTY.sub("nobody", text.removesuffix(lasting)))
    lasting = re.sub(rf"^ (?:for )?(?={LENGTH})", " for at least ", lasting, flags=re.IGNORECASE)
    for who, does in splits(text := with_plain_people(text)):
        if (named := _noun_event(who)) and (not does or plain_verb(does) == "" or _HAPPENS.fullmatch(does)):
            return named + lasting
        if (phrase := noun_phrase(who)) and phrase.moves_itself and (verb := plain_verb(does)) is not None:
            is_known = (
                verb in (_COMES, _LEAVES)
                and parse_change(text, is_verb_plain=True)
                and not re.search("g[eo]t in", does)
            )
            return (text if is_known else f"{who} {verb}".strip()) + lasting
        if (
            phrase
            and phrase.has_determiner
            and not phrase.tail
            and does.lower() in ("come", "came", "turn up", "show up")
        ):
            return f"{who} arrives"  # as a parcel does
    text = _as_left_behind(text)
    words = re.sub(r" been(?= (?:parked|\w+ing)\b)", "", text).split()
    if len(words) > 1 and words[0].lower() in ("someone", "somebody"):  # "has anyone taken it?"
        words[1] = _PARTICIPLES.get(words[1], words[1]) if words[2:3] != ["by"] else words[1]
    return " ".join(words) + lasting


def splits(text: str) -> Iterator[tuple[str, str]]:
    """Each way to part it into a subject and the rest."""
    words = text.split()
    for at in range(1, min(len(words), _LONGEST_SUBJECT) + 1):
        yield " ".join(words[:at]), " ".join(words[at:])


def plain_verb(does: str) -> str | None:
    """Empty if it says only that they are there. None if it is no coming, going or being there."""
    words = _HELPER.sub("", does.lower()).split()
    for length in range(len(words), 0, -1) if words else (0,):
        verb, place = " ".join(words[:length]), words[length:]
        if place and not (place[0] in PREPOSITIONS - {"to", "of", "into", "for"} and len(place) > 1):
            continue
        if place[:1] == ["from"] and verb.endswith("away"):  # a direction
            return None
        if place and length == 1 and not (is_verb_of(verb, "staying", "loitering") or verb.startswith("spen")):
            continue
        if (plain := _plain_verb(verb)) is not None and (not place or verb not in PREPOSITIONS):
            return " ".join([plain, *place]).strip()
    went = _WENT_TO.fullmatch(" ".join(words))
    return went and f"at {went[1]}"


def _plain_verb(does: str) -> str | None:
    bare = _HERE.sub("", does).strip()
    verb, _, particle = bare.partition(" ")
    if re.fullmatch(r"h[au]ng\w* (?:a?round|about|out)", bare):
        return ""
    if bare in ("past", "through", "back"):  # after "been"
        return _PARTICLES[bare]
    if bare and is_verb_of(bare, "loitering"):
        return _WAITS
    if _PRESENT.fullmatch(bare) or is_verb_of(bare, "staying"):
        return ""
    if _ARRIVES.fullmatch(bare) or (bare != does and verb in ("get", "got") and not particle):
        return _COMES
    is_a_way = (is_verb_of(verb, "travelling") or _LIGHT_VERB.fullmatch(verb)) and not _NOT_A_WAY.match(verb)
    if is_a_way and particle == "home":
        return _LEAVES
    if is_a_way and particle in _PARTICLES:
        is_told_by_paths = _PARTICLES[particle] == _PASSES and re.match("walk|r[ua]n|jog|dr[io]v", verb)
        return re.sub("^driven", "drove", bare) if is_told_by_paths else _PARTICLES[particle]
    if is_verb_of(bare, "arriving"):
        return _COMES
    return _LEAVES if is_verb_of(bare, "leaving") or bare in ("go", "gone", "went") else None


def _as_left_behind(text: str) -> str:
    """A parcel that "left on the step" has lost its "was" to the question."""
    who, left, place = text.partition(" left ")
    return f"{who} was left {place}" if left and (thing := noun_phrase(who)) and not thing.moves_itself else text


def comes_and_goes(phrase: NounPhrase) -> bool:
    """Whether it names what moves, as "a van" does, or what happens, as "arrivals" does."""
    return phrase.moves_itself or singular(phrase.head) in NOUN_EVENTS


def _noun_event(who: str) -> str | None:
    phrase = noun_phrase(who)
    is_bare = phrase and not phrase.tail and len(phrase.core) <= 1 + phrase.has_determiner
    return NOUN_EVENTS.get(singular(phrase.head)) if phrase and is_bare else None
