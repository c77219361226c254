"""Reads the words that a question opens with, and turns the rest back into a statement."""

import re
from typing import NamedTuple

from whenabouts.query.grammar import DETERMINERS, noun_phrase
from whenabouts.query.people import with_plain_people
from whenabouts.query.questions.everyday import comes_and_goes, plain_verb
from whenabouts.query.questions.question import Ask, Unanswered


class Opening(NamedTuple):
    ask: Ask
    event: str
    is_verb_plain: bool = False
    unanswered: tuple[Unanswered, ...] = ()


_FLAGS = re.IGNORECASE | re.VERBOSE | re.DOTALL
_WH = r"(?:who|when|what|which|where|why|how|if|whether)\b"
_GREETING = re.compile(
    r"""(?:(?: hi | hey | ok(?:ay)? | so | and | please | just | quickly
    | (?:roughly|about|approximately|exactly)(?=\ how|\ when|\ what) )\b,?\ )*""",
    _FLAGS,
)
_REQUEST = re.compile(
    rf"""(?: (?: (?:can|could|would|will)\ (?:you|i)(?:\ please)?(?:\ (?:see|check|find|show|list|tell))?(?:\ me)?
        | i(?:'d|\ would)?\ (?:like|want|need)\ to\ (?:know|see) | i(?:'m|\ am|\ was)?\ wonder\w* | do\ you\ know
        | any\ idea
        | (?:tell|show|give|get|find|alert|notify)\ (?:me|us)(?:\ about)? | let\ me\ (?:know|see)
        | (?:check|see|find\ out|find|show|look\ up)(?=\ (?:{_WH}|every|each\ time))
        | (?:list|find|show)(?=\ all\ |\ the\ (?:first|last|times)) | list(?=\ every|\ the\ ) )\ )+""",
    _FLAGS,
)
_AUXILIARY = r"(?P<auxiliary>(?:did|does|do|was|were|is|are|has|have|had|will|can)(?:n't)?)\b"
_THEN = rf"(?:\ {_AUXILIARY}|'s\b|'d\b)"
_TIME = r"(?:times?(?:\ of\ (?:the\ )?day)?|points?|moments?|hours?|days?|dates?)"
_NUMBER_OF = r"""(?: (?:what(?:'s|\ is|\ was)\ )?(?:the\ )?(?:total\ )?(?:number|count|total)\ of
    | an?\ (?:head\ ?)?count(?:\ of)? | total | count(?:\ the\ number\ of|\ the|\ all|\ how\ many)? )"""
# The first that fits counts. Unless the sentence is surely a question, it must go on with an auxiliary, or be marked.
_OPENINGS = [
    (ask, re.compile(rf"(?:{words})(?![\w-]){_THEN}?\ ?(?P<rest>.*)", _FLAGS), is_marked)
    for ask, words, is_marked in (
        (Ask.HOW_MANY_TIMES, rf"how\ many\ times|on\ how\ many\ occasions|{_NUMBER_OF}\ times", True),
        (Ask.HOW_OFTEN, r"how\ (?:often|frequently|regularly)(?!\ to\b)", True),
        (
            Ask.WHEN,
            r"what(?:'s|\ is|\ was)\ the\ (?:earliest|latest)(?:\ time)?(?:\ that)?(?=\ any|\ some|\ an?\ )",
            True,
        ),
        (Ask.WHEN, r"how\ (?:long\ ago|recently|early|late|long\ (?:(?:has\ it\ been|is\ it)\ )?since)", True),
        (Ask.HOW_LONG, r"(?:for\ )?how\ (?:long|much\ time|many\ (?:seconds|minutes|hours))", False),
        (Ask.HOW_LONG, r"(?:what(?:'s|\ is|\ was)\ )(?:the\ )?(?:total\ |average\ )?(?:length|duration)\ of", True),
        (Ask.HOW_MANY, rf"how\ (?:many|much(?=\ traffic|\ activity)|busy|crowded)|{_NUMBER_OF}", True),
        (Ask.WHEN, rf"when(?:abouts)?|(?:(?:at|on|around)\ )?(?:what|which)\ {_TIME}", False),
        (Ask.WHEN, r"(?:every|each)\ time|whenever|(?:all\ )?the\ (?:times|moments)(?:\ (?:when|that|where))?", False),
        (Ask.WHO, r"who(?:\ all)?", True),
        (Ask.WHETHER, r"if|whether", False),
    )
]
_INVERTED = re.compile(rf"{_AUXILIARY}\ (?P<rest>.+)", _FLAGS)
_WHICH = re.compile(rf"(?:what|which)(?:\ (?:kinds?|sorts?|types?)\ of)?{_THEN}?\ (?P<rest>.+)", _FLAGS)
_OTHER = re.compile(
    rf"(?P<words>why|where|whose|how|(?:how|what|which|whose)(?:\ \w+){{0,3}}?){_THEN}\ (?P<rest>.+)", _FLAGS
)
_HAPPENED = re.compile(
    r"""what(?:'s|\ has|\ is|\ was)?(?:\ been)?\ (?:happen(?:ed|s|ing)|going\ on|went\ on|moved|new|up)\b(?P<rest>.*)
    | what\ (?:did|have|has)\ (?:i\ miss(?:ed)?|(?:you|the\ cameras?)\ (?:seen?|notic\w+|record\w*|catch|caught))
        (?P<missed>.*) | (?:a\ )?(?:summary|summari[sz]e|recap|overview)(?:\ of)?$""",
    _FLAGS,
)
_SUBJECTS = DETERMINERS | set(
    "anyone anybody anything someone somebody something there you we i it he she they".split()
)
_ONLY_WHEN = "only who, when, whether, how many and how long are answered"


def is_surely_asked(sentence: str) -> bool:
    return sentence.endswith("?") or bool(_REQUEST.match(_GREETING.sub("", sentence, count=1)))


def read_opening(sentence: str, is_sure: bool) -> Opening | None:
    """None if it is no question. With `is_sure`, any sentence is one."""
    text = _GREETING.sub("", sentence, count=1)
    is_request = bool(request := _REQUEST.match(text))
    text = re.sub(
        r"(?:,? (?:please|thanks))?[\s?.!]*$", "", text[request.end() if request else 0 :], flags=re.IGNORECASE
    )
    if match := _HAPPENED.fullmatch(text):
        return Opening(Ask.WHAT, f"anything happened{match['rest'] or match['missed'] or ''}")
    if match := re.fullmatch(r"what (?:did you hear|have you heard|was heard)(.*)", text, re.IGNORECASE):
        return Opening(Ask.WHEN, f"a noise{match[1]}")
    for ask, pattern, is_marked in _OPENINGS:
        match = pattern.fullmatch(text)
        is_question = match and (is_sure or is_marked or match["auxiliary"] or re.match(r"\w+'", text))
        if match and is_question and (opening := _opened(ask, match, is_sure)):
            return opening
    if match := _INVERTED.fullmatch(text):
        if is_sure or (match["auxiliary"].lower() not in ("do", "can", "will", "have") and _opens_a_subject(match)):
            return Opening(Ask.WHETHER, match["rest"], _has_plain_verb(match))
        if re.match(r"have (?:any|there|we|you)", text, re.IGNORECASE):
            return Opening(Ask.WHETHER, match["rest"], True)
    if (match := _WHICH.fullmatch(text)) and (is_sure or match["auxiliary"]) and _is_answered_by_stills(match):
        return Opening(Ask.WHO, match["rest"], _has_plain_verb(match))
    if (match := _OTHER.fullmatch(text)) and (is_sure or _opens_a_subject(match)):
        unanswered = Unanswered(match["words"], _ONLY_WHEN, "when", narrows=False)
        return Opening(
            Ask.WHEN, re.sub(r" (?:do|doing|wearing)$", "", match["rest"]), _has_plain_verb(match), (unanswered,)
        )
    if is_sure and (word := re.match(_WH, text, re.IGNORECASE)):
        return Opening(Ask.WHEN, text, unanswered=(Unanswered(word[0], _ONLY_WHEN, "when", narrows=False),))
    if is_request:
        return Opening(Ask.WHO if re.match(r"every(?:one|body)\b", text, re.IGNORECASE) else Ask.WHEN, _everyone(text))
    if re.match(r"any(?:one|body|thing)?\b\ ", text, _FLAGS) or (is_sure and re.match("any|some", text, _FLAGS)):
        return Opening(Ask.WHETHER, text)
    return Opening(Ask.WHEN, text) if is_sure else None


def _opened(ask: Ask, match: re.Match[str], is_sure: bool) -> Opening | None:
    rest, words = match["rest"], match.string[: match.start("rest")].lower()
    if re.match("(?:a )?count|(?:the )?(?:number|total)", words) and not (is_sure or _opens_with_a_mover(rest)):
        return None  # "count the eggs"
    if not (rest or is_sure):
        return None
    if ask is Ask.WHO:
        is_named = rest.split()[:1] and rest.split()[0].lower() in DETERMINERS and (match["auxiliary"] or "'" in words)
        rest = rest if is_named else f"someone {rest}".strip()
    elif ask is Ask.HOW_MANY:
        # The auxiliary follows what is counted: "how many cars did you see?"
        rest = re.sub(r"^of (?:them|the \w+|these|those) (?:(?:were|are) (?=\w+$))?", "", rest, flags=re.IGNORECASE)
        is_of_nobody = (
            match["auxiliary"] or not noun_phrase(f"the {' '.join(rest.split()[:1])}") or plain_verb(rest) is not None
        )
        rest = (
            f"people {rest}".strip()
            if is_of_nobody and re.search("many|head", words) and not _opens_with_a_mover(rest)
            else rest
        )
        rest = "activity" if re.search("busy|crowded", words) else rest
        rest = re.sub(r" (?:were|was|are|is|have|has) there(?: been)?\b", "", rest, count=1, flags=re.IGNORECASE)
    elif ask is Ask.HOW_LONG:
        if relative := re.match(r"(?:after|before|between)\b", rest, re.IGNORECASE):
            unanswered = Unanswered(f"how long {relative[0]}", "the time from one event to another is not measured")
            return Opening(ask, rest[relative.end() :].strip(), unanswered=(unanswered._replace(stand_in="when"),))
        rest = re.sub(r" (?:last|go on|take)?(?: ?for)?$", "", rest)
    elif re.search("ago|recently|late|since|earl", words):
        rest = f"the {'first' if 'earl' in words else 'last'} time {rest}"
    return Opening(ask, rest, _has_plain_verb(match))


def _everyone(text: str) -> str:
    return re.sub(r"^every(?:one|body)(?: who| that)?", "someone", text, flags=re.IGNORECASE)


def _opens_a_subject(match: re.Match[str]) -> bool:
    return match["rest"].split()[0].lower() in _SUBJECTS or (match["auxiliary"] or "").lower() == "did"


def _is_answered_by_stills(match: re.Match[str]) -> bool:
    """As "which cars left?" and "what was the last car?" are, but not "what was the man doing?"."""
    words = match["rest"].lower().split()
    if match["auxiliary"] or "'" in match.string[:7]:
        return bool(re.match(r"(?:the|our|my) (?:first|last|final|second|third|\w+est|most)\b", " ".join(words)))
    return _opens_with_a_mover(match["rest"])


def _opens_with_a_mover(text: str) -> bool:
    phrases = filter(None, (noun_phrase(" ".join(with_plain_people(text).split()[:length])) for length in (1, 2)))
    return any(map(comes_and_goes, phrases))


def _has_plain_verb(match: re.Match[str]) -> bool:
    return (match["auxiliary"] or "").lower().startswith(("d", "will", "can", "ha"))
