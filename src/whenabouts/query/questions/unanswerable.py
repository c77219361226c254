"""Finds the words of an event that no picture can settle, so that the rest is not answered in its place."""

import re
from collections.abc import Iterator

from whenabouts.query.grammar import DETERMINERS, PRONOUNS, noun_phrase
from whenabouts.query.lexicon import is_a, is_adjective, is_plural
from whenabouts.query.questions.everyday import plain_verb, splits
from whenabouts.query.questions.question import Unanswered
from whenabouts.query.subjects import category

_WHO = "people are told apart only by their looks, and not by who they are"
_AGAIN = "whoever comes back is not recognised"
_MOTIVE = "that is a judgement, which no picture settles"
_TIME = 'that time is not understood; write it as "after 6pm", "last night" or "on 3 March"'
_FLAGS = re.IGNORECASE | re.VERBOSE
_PHRASES = [
    (re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", _FLAGS), reason, stand_in)
    for words, reason, stand_in in (
        (r"(?:while|when|after|before|since|until)\ (?:i|we)\b.*", _WHO, ""),
        (r"^(?:i|we)(?=\ (?!see|saw|hav|had|g[eo]t\ (?:any|an?\b)|hear))", _WHO, "someone"),
        (r"the\ same(?!\ time)", _AGAIN, "a"),
        (r"(?:(?<=one\ come\ )|(?<=one\ came\ )|(?<=body\ come\ )|(?<=people\ came\ ))back", _AGAIN, "in"),
        (r"different|unique|distinct|new(?=\ (?:people|person|face|visitor|customer))"
         r"|twice|more\ than\ once|again|(?:that\ |who\ )?(?:i|we)\ (?:don't|do\ not)\ \w+",
         _AGAIN, ""),
        (r"every(?:one|body)", "each one is not checked against the others", "someone"),
        (r"(?<!no\ )(?:more|fewer|less|\w+er)(?:\ \w+)*\ than(?!\ (?:\d|an?\b|half|one|two|three|four|five|six|seven"
         r"|eight|nine|ten|eleven|twelve|fif|twen|thir|for)).*", "two counts are not compared", ""),
        (r"(?<=\w\ )or\ (?!more|so\b).+", "ask for one thing at a time", ""),
        (r"(?:per|each|every|an?)\ (?:hour|day|week)$(?<!for\ an\ hour)(?<!than\ an\ hour)(?<!over\ an\ hour)"
         r"(?<!least\ an\ hour)(?<!within\ an\ hour)", "the report has counts by the hour", ""),
        (r"(?:for\ )?(?:a\ long\ time|a\ while|ages|too\ long)$|for\ long$",
         'give a length, such as "for more than a minute"', ""),
        (r"(?:at|around|after|before|during|outside(?:\ of)?|out\ of|since|over|on|in)\ (?:the\ |my\ |our\ )?"
         r"(?:(?:opening|closing|office|business|work(?:ing)?|school)\ )?"
         r"(?:hours|closing|opening$|lunch|dinner|breakfast|bedtime|holidays?|christmas|easter|\d\d?(?:st|nd|rd|th)$)"
         r"(?:\ time)?|(?:in\ )?the\ (?:first|last)\ (?:\w+\ )?(?:seconds?|minutes?|half)(?:\ of\ the\ \w+)?$"
         r"|recently|lately|earlier$|tomorrow$|the\ other\ (?:day|night)|\w+\ \w+\ ago", _TIME, ""),
        (r"(?:number|licen[cs]e)\ plate.*|registration.*", "add --ocr, and put the number in double quotes", ""),
        (r"(?:who\ |that\ )?(?:should|shouldn't|ought|\w+n't\ supposed)\b.*|without\ (?:paying|permission)"
         r"|tr(?:y|ies|ied|ying)\ to\b.*|on\ purpose|up\ to\ no\ good|shoplift\w*|trespass(?:ed|ing)?", _MOTIVE, ""),
    )
]  # fmt: skip
_KNOWN_KINDS = "stuff", "weather", "container", "clothing", "intangible", "furniture", "animal"


def unanswerable(event: str, is_question: bool) -> Iterator[Unanswered]:
    """Unless `is_question`, only its subject is looked at."""
    for pattern, reason, stand_in in _PHRASES if is_question else ():
        while (match := pattern.search(event)) and not re.search(
            r"\b(?:no|without|not|neither)\b", event[: match.start()]
        ):
            yield Unanswered(match[0], reason, stand_in)
            event = f"{event[: match.start()]} {stand_in} {event[match.end() :]}".strip()
    words = re.findall(r"[\w'-]+", event)
    for at, word in enumerate(words):
        plain, before = word.lower().removesuffix("'s"), words[at - 1].lower() if at else ""
        if is_a(plain, "judgement", "unusual") or is_a(plain.removesuffix("ly"), "judgement", "unusual"):
            if _judges(plain, words[at + 1 :], before):
                acts = re.fullmatch(r"(?:act|behav|look|seem)\w*", before)
                stand_in = "here" if acts else "unusual" * (before in ("anything", "something"))
                yield Unanswered(f"{words[at - 1]} {word}" if acts else word, _MOTIVE, stand_in)
        elif is_a(plain, "identity") and (before in ("my", "our") or not category(plain)) and (is_question or at < 3):
            if not (is_a(plain, "mostly_verb", "child") and before not in ("my", "our")):
                yield _someone(words[at - (before in DETERMINERS) : at + 1])
        elif word.endswith("'s") and before not in DETERMINERS and _may_be_a_name(plain):
            yield _someone([word])
    if name := _name(event):
        yield _someone([name])


def _someone(words: list[str]) -> Unanswered:
    return Unanswered(" ".join(words), _WHO, "a" if words[-1].endswith("'s") else "someone")


def _judges(word: str, following: list[str], before: str) -> bool:
    """Not the "odd" of "odd socks"."""
    noun = noun_phrase(f"the {' '.join(following[:1])}") if following else None
    is_of_a_thing = noun and noun.is_solid and not noun.moves_itself and before not in PRONOUNS
    return (is_adjective(word) or word.endswith("ly") or not is_a(word, "verb", "being")) and not (
        is_of_a_thing and is_a(word, "unusual")
    )


def _name(event: str) -> str | None:
    """A subject with no article, which has a capital, or which comes or goes as only a person would."""
    for who, does in list(splits(re.sub(r"^(?:you|we|i) \w+ ", "", event)))[:2][::-1]:
        first, *others = who.split()
        if first.endswith("'s") or not all(map(_may_be_a_name, who.lower().split())) or is_a(first.lower(), "identity"):
            continue
        has_capitals = who.istitle() and not event.istitle()
        is_known = is_a(first.lower(), *_KNOWN_KINDS) or is_adjective(first.lower())
        if does and not others and (has_capitals or not is_known) and plain_verb(does) is not None:
            return who
        if has_capitals and does and not is_known and not is_plural(first.lower()):
            return who
    return None


def _may_be_a_name(word: str) -> bool:
    phrase = noun_phrase(word)
    is_closed = word in DETERMINERS | PRONOUNS | {"there", "nobody", "nothing", "no", "what", "that", "let"}
    return word.isalpha() and not is_closed and not category(word) and not (phrase and phrase.moves_itself)
