"""Finds the change that an English sentence tells of. No single frame shows one, but the frames on each side do."""

import re
from dataclasses import dataclass
from enum import StrEnum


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


_MOVES = r"(?:walk|step|wander)(?:s|ed|ing)?|runs?|ran|running|driv(?:es?|ing)|drove|rid(?:es?|ing)|rode|fl(?:y|ies|ew)"
_COMES, _GOES = r"com(?:es?|ing)|came", r"go(?:es|ing)?|went"
_GETS, _PULLS = r"gets?|got|getting|climb(?:s|ed)?", r"pull(?:s|ed|ing)?"
_LEAVES, _PUTS = r"leaves?|leaving|left", r"puts?|putting|sets?|setting|lays?|laid"
_STOPS, _STARTS = r"stop(?:s|ped)?|finish(?:es|ed)?", r"start(?:s|ed)?|begins?|began"
_THING = r"(?P<thing>(?:an?|the|his|her|their|my|our|some|one)\s+\w[\w\s'-]*?|something)"
_WHERE = r"(?:\s+(?:on|onto|in|into|at|by|from|off|out|near|under|outside|next)\s.*)?"
_END = r"(?=\s*$|\s+(?:and|the|through|from|to|of|at|by|with|into|on|in|again|home)\b)"

# The first that fits counts. The state may name `who`, the words before the verb, and `rest`, those after it.
_RULES = [
    (Kind.COMES_TO_REST, rf"(?:{_LEAVES})\s+{_THING}\s+(?:behind|unattended|(?:on|at|by|outside)\s.*)$", "{thing}"),
    (
        Kind.COMES_TO_REST,
        rf"(?:{_LEAVES})\s+(?:behind\s+|(?=an?\s+(?!\w*room|house|build|shop|store|car))){_THING}$",
        "{thing}",
    ),
    (Kind.COMES_TO_REST, rf"(?:{_PUTS})\s+{_THING}\s+(?:down|back){_WHERE}$", "{thing}"),
    (
        Kind.COMES_TO_REST,
        rf"(?:(?:{_PUTS})\s+(?:down|back)|drop(?:s|ped)?(?:\s+off)?|deliver(?:s|ed)?)\s+{_THING}{_WHERE}$",
        "{thing}",
    ),
    (Kind.COMES_TO_REST, rf"(?:{_PUTS}|plac(?:es?|ed|ing))\s+{_THING}\s+on(?:to)?\s.*$", "{thing}"),
    (
        Kind.COMES_TO_REST,
        r"(?:put|set)\s+(?:down|back|on)|left\s+(?:behind|on|at)|placed|delivered|dropped|returned$",
        "{who}",
    ),
    (Kind.LEAVES_REST, r"taken|removed|stolen|picked\s+up(?!\s+(?:an?|the)\s)|carried\s+(?:off|away)|moved$", "{who}"),
    (
        Kind.LEAVES_REST,
        rf"(?:pick(?:s|ed)?\s+up|steals?|stole|grab(?:s|bed)?|remov(?:es?|ed)|takes?|took)\s+(?!\w+\s+(?:photo|picture|selfie|drink|sip|bite|seat|step|walk|nap|break|look|shower|bath|bow|turn|call)s?\b){_THING}(?:\s+away)?(?:\s+(?:from|off|out)\s.*)?$",
        "{thing}",
    ),
    (
        Kind.COMES_TO_REST,
        rf"(?:{_PULLS})\s+(?:in|up|over){_END}|parks{_END}|park$|stop(?:s|ped)?(?:\s+moving|(?=\s*$|\s+(?:at|in|by|outside)\s))|(?:{_COMES})\s+to\s+a\s+(?:stop|halt)",
        "{who}",
    ),
    (Kind.LEAVES_REST, rf"(?:{_STARTS})\s+(?:moving|to\s+move)|(?:sets?|moves?)\s+off$", "{who}"),
    (Kind.STARTS, r"stop(?:s|ped)?\s+to(?=\s)", "{who} {rest}"),
    (Kind.STARTS, rf"(?:{_STARTS})(?:\s+to(?=\s)|(?=\s+\w+ing\b|\s*$))", "{who} {rest}"),
    (Kind.STOPS, rf"(?:{_STOPS})(?=\s+\w+ing\b|\s*$)|end(?:s|ed)?$", "{who} {rest}"),
    (
        Kind.STARTS,
        r"(?:falls?|fell|falling|collaps(?:es?|ed)|trips?|tripped)\s+(?:down\s+)?on(?:to)?(?=\s)",
        "{who} lying on {rest}",
    ),
    (
        Kind.STARTS,
        rf"(?:falls?|fell|collaps(?:es?|ed)|trips|tripped|topples?)(?:\s+(?:down|over|off)\b|{_END})|falling\s+(?:down|over)",
        "{who} lying on the floor",
    ),
    (Kind.STARTS, r"(?:sits?|sat)\s+down", "{who} sitting {rest}"),
    (Kind.STARTS, r"(?:lies?|lays?)\s+down", "{who} lying down {rest}"),
    (Kind.STOPS, r"(?:stands?|stood|gets?|got)\s+up", "{who} sitting"),
    (
        Kind.APPEARS,
        rf"(?:{_GETS})\s+(?:out|off)|(?:{_COMES})\s+(?:in|into|inside|out|back|home)|(?:{_MOVES})\s+(?:into|in{_END}(?!\s+the))",
        "{who}",
    ),
    (
        Kind.APPEARS,
        rf"enter(?:s|ed|ing)?|arriv(?:es?|ed|ing)|(?:re)?appear(?:s|ed|ing)?(?!\s+to\s)|(?:show|turn)(?:s|ed)?\s+up|return(?:s|ed)?$|(?:{_COMES})$",
        "{who}",
    ),
    (
        Kind.DISAPPEARS,
        rf"(?:{_GETS})\s+(?:in|into|on)|(?:{_GOES})\s+(?:in|into|inside|out|outside|away)|(?:{_MOVES}|{_PULLS})\s+(?:out|off|away)",
        "{who}",
    ),
    (
        Kind.DISAPPEARS,
        rf"(?:{_LEAVES}){_END}|exit(?:s|ed|ing)?|(?:disappear|depart)(?:s|ed|ing)?|vanish(?:es|ed|ing)?",
        "{who}",
    ),
]
_NOT_BEFORE_A_VERB = r"an?|the|his|her|their|my|of|on|in|to|with|from|at|some|and|green|autumn|fallen|dry"
_SUBJECT = r"(?P<who>.*?\w)(?:\s+(?:is|are|was|were|has|have|been|being|gets|got|get|then|first|last))*?\s+"
_PATTERNS = [
    (kind, re.compile(rf"{_SUBJECT}(?P<verb>{verb})\b(?P<rest>.*)", re.I), state) for kind, verb, state in _RULES
]
_ANYONE = re.compile(r"^(?:some(?:one|body)|he|she|they|people|person)\b", re.IGNORECASE)
_LONGEST_SUBJECT, _LONGEST_BARE_REST = 9, 2  # words


def parse_change(sentence: str) -> Change | None:
    sentence = " ".join(sentence.split()).strip(".!")
    for kind, pattern, state in _PATTERNS:
        if not (match := pattern.fullmatch(sentence)):
            continue
        who = _ANYONE.sub("a person", match["who"])
        if len(who.split()) > _LONGEST_SUBJECT or re.fullmatch(_NOT_BEFORE_A_VERB, who.split()[-1], re.IGNORECASE):
            continue  # "turns to the left", "a pile of leaves"
        is_bare = len(match["rest"].split()) <= _LONGEST_BARE_REST
        return Change(kind, " ".join(state.format_map(match.groupdict() | {"who": who}).split()), is_bare)
    return None
