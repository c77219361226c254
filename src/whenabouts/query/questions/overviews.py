"""Reads the questions that are about a whole period: when it was busiest, and whether anything was unusual."""

import re
from dataclasses import replace
from itertools import islice

from whenabouts.query.grammar import noun_phrase
from whenabouts.query.lexicon import is_a
from whenabouts.query.people import with_plain_people
from whenabouts.query.questions.everyday import ANYTHING, NOUN_EVENTS, comes_and_goes, plain_event, splits
from whenabouts.query.questions.question import Ask, Question
from whenabouts.query.questions.unanswerable import unanswerable

_FLAGS = re.IGNORECASE | re.VERBOSE
_BUSY = re.compile(
    r"""\b(?:the\ )?(?:(?P<least>quietest|calmest|emptiest|least\ (?:busy|crowded|active)|fewest
        |least(?!\ time|\ \w+\ \w+s\b))
    | busiest | gets?\ (?:busy|crowded) | most\ (?:busy|crowded|active) | peak | rush\ hour | max(?:imum)?
    | (?:highest|largest|biggest)(?=\ number) | (?<!at\ )most(?!\ time|\ recent))\b(?:\ number\ of)?""",
    _FLAGS,
)
_OF_A_PEAK = re.compile(
    r"""\b(?:what|which|when|was|were|is|are|did|do|does|had|has|have|saw|see|got|get(?!\ in)|it|its|at
    |in(?=\ the)|on|of|the|there|we|you|things
    |tell|me|show|us|time|hour|often|period|part|day|week|camera|minute|moment|\'s)s?\b|'s|[?.]""",
    _FLAGS,
)
AT_ONCE = re.compile(r" (?:at once|at (?:the same|any one|one|a) time|together|simultaneously)\b", re.IGNORECASE)
_UNUSUAL = re.compile(
    r"""(?:(?:any|some)thing|what|any|all\ the|the)?\ ?(?:(?:that\ )?(?:is|was|looks?|looked|seems?|seemed)\ )?
    (?P<word>out\ of\ the\ ordinary|out\ of\ place|of\ (?:note|interest)|worth\ \w+(?:\ \w+)?
        |st(?:oo|an)d\ out|amiss|[\w-]+)
    (?:\ (?:activity|events?|things?|stuff|visits?))?
    (?:\ (?:that\ )?(?:happen\w*|going\ on|go\ on|to\ report|occur\w*))?""",
    _FLAGS,
)


def as_unusual(question: Question, event: str) -> Question | None:
    wording = question.wording
    asked = re.sub(r"^(?:there|you \w+|what(?:'s| was| is)) |[?.]$", "", event, flags=re.I)
    if re.fullmatch(r"(?:everything|all) (?:ok(?:ay)?|al(?:l )?right|fine|normal|well|quiet|as usual)", asked, re.I):
        return replace(question, ask=Ask.UNUSUAL, event=ANYTHING)
    for text in (asked, re.sub(r"^what(?:'s)? |\?$", "", wording, flags=re.IGNORECASE)):
        if match := _UNUSUAL.fullmatch(plain_event(text).replace("something", "anything")):
            word = match["word"].lower()
            if " " in word or word in ("amiss", "anomalies", "anomaly") or is_a(word, "unusual"):
                return replace(question, ask=Ask.UNUSUAL, event=ANYTHING)
    return None


def as_peak(question: Question) -> Question | None:
    wording = question.wording
    if not (busy := _BUSY.search(wording)) or not _is_of_numbers(busy) or re.search(r"\bat $", wording[: busy.start()]):
        return None
    rest = " ".join(_OF_A_PEAK.sub("", AT_ONCE.sub("", f"{wording[: busy.start()]} {wording[busy.end() :]}")).split())
    subject = next((one for who, _ in splits(rest) if (one := noun_phrase(who)) and one.moves_itself), None)
    is_of_activity = not rest or re.search(
        "busiest|quietest|calmest|emptiest|crowded|busy|active|peak|rush", busy[0], re.I
    )
    if not (subject or is_of_activity or plain_event(rest) in NOUN_EVENTS.values()) or re.match("who", wording, re.I):
        return None
    event = rest if subject or not is_of_activity else ANYTHING
    if subject and (AT_ONCE.search(wording) or "number" in busy[0].lower()):
        return replace(question, ask=Ask.HOW_MANY, event=f"{plain_event(event)} at once", counted=subject.head)
    unit = next((one for one in ("camera", "day") if re.search(rf"(?<!of )(?<!of the )\b{one}s?\b", wording, re.I)), "")
    unit = "time of day" if re.search(r"\b(?:of (?:the )?day|usually|typically)\b", wording, re.IGNORECASE) else unit
    ask, unanswered = Ask.QUIETEST if busy["least"] else Ask.BUSIEST, tuple(unanswerable(event, True))
    return replace(question, ask=ask, event=event, unit=unit, is_verb_plain=True, unanswered=unanswered)


def _is_of_numbers(busy: re.Match[str]) -> bool:
    """Not in "the most exciting part" or "a mountain peak"."""
    if not re.search(r"(?:most|least|fewest|peak|max|maximum)$", busy[0], re.IGNORECASE):
        return True
    after = with_plain_people(busy.string[busy.end() :].strip(" ?.").lower())
    if "peak" in busy[0].lower():
        return bool(re.match(r"(?:time|hour|period|day|traffic|footfall)", after))
    phrases = filter(None, (noun_phrase(who) for who, _ in islice(splits(after), 2)))
    return after.startswith("often") or any(map(comes_and_goes, phrases))
