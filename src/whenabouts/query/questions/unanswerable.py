"""Finds the words of an event that no picture can settle, so that the rest is not answered in its place."""

import re
from collections.abc import Iterator

from whenabouts.query.changes import parse_change
from whenabouts.query.grammar import DETERMINERS, PREPOSITIONS, PRONOUNS, noun_phrase
from whenabouts.query.lexicon import Form, is_a, is_adjective, is_plural, verb_form
from whenabouts.query.object_query import read_objects
from whenabouts.query.questions.everyday import NOUN_EVENTS, plain_verb, splits
from whenabouts.query.questions.question import Unanswered
from whenabouts.query.subjects import category

_WHO = "people are told apart only by their looks, so a name must first be taught from an example"
_AGAIN = "whoever comes back is not recognised"
_MOTIVE = "that is a judgement, which no picture settles"
_TIME = 'that time is not understood; write it as "after 6pm", "last night" or "on 3 March"'
_FLAGS = re.IGNORECASE | re.VERBOSE
_PHRASES = [
    (re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", _FLAGS), reason, stand_in)
    for words, reason, stand_in in (
        (r"(?:while|when|after|before|since|until)\ (?:i|we)\b.*", _WHO, ""),
        (r"^(?:i|we)(?=\ (?!see|saw|hav|had|g[eo]t\ (?:m?any|an?\b)|hear))", _WHO, "someone"),
        (r"the\ same(?!\ time)", _AGAIN, "a"),
        (r"(?:(?<=one\ come\ )|(?<=one\ came\ )|(?<=body\ come\ )|(?<=people\ came\ ))back", _AGAIN, "in"),
        (r"different|unique|distinct|new(?=\ (?:people|person|face|visitor|customer))"
         r"|twice|a\ second\ time|more\ than\ once|again|(?:that\ |who\ )?(?:i|we)\ (?:don't|do\ not)\ \w+",
         _AGAIN, ""),
        (r"(?:for\ )?(?:the\ (?:whole|entire)|all(?:\ of)?(?:\ the)?)\ (?:time|day|night)|throughout$|always|never",
         "ask how long, or when there was nobody", ""),
        (r"^no(?:body|\ one)(?=\ (?:c[oa]me|le(?:ave|ft)|arriv|enter|visit|show|turn))",
         "ask whether anyone did", "anyone"),
        (r"every(?:one|body)|^(?:every|all\ (?:of\ )?the|both)\ \w+(?=\ (?:le[af]|c[oa]m|go|arriv))",
         "each one is not checked against the others", "someone"),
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
         r"|\d\d?:\d\d|\d\d?\ ?[ap]m|onwards"
         r"|recently|lately|earlier$|tomorrow$|the\ other\ (?:day|night)|\w+\ \w+\ ago", _TIME, ""),
        (r"(?:number|licen[cs]e)\ plate.*|registration.*", "add --ocr, and put the number in double quotes", ""),
        (r"(?:who\ |that\ )?(?:should|shouldn't|ought|\w+n't\ supposed)\b.*|without\ (?:paying|permission)"
         r"|tr(?:y|ies|ied|ying)\ to\b.*|on\ purpose|up\ to\ no\ good|shoplift\w*|trespass(?:ed|ing)?", _MOTIVE, ""),
    )
]  # fmt: skip
_DENIAL = re.compile(r"\b(?:no|without|not|neither)\b", re.IGNORECASE)
_KNOWN_KINDS = "stuff", "weather", "container", "clothing", "intangible", "furniture", "animal"


def unanswerable(event: str, is_question: bool) -> Iterator[Unanswered]:
    """A description has only those words that paths would pass over."""
    for pattern, reason, stand_in in _PHRASES if is_question else ():
        while (match := pattern.search(event)) and not _DENIAL.search(event[: match.start()]):
            yield Unanswered(match[0], reason, stand_in)
            event = f"{event[: match.start()]} {stand_in} {event[match.end() :]}".strip()
    yield from _judgements(event, is_question)
    for words in _identities(event, is_question):
        stand_in = "a" if words.endswith("'s") else "someone"
        plain = event.replace(words, stand_in, 1)
        sought, moves = read_objects(plain), any(does and plain_verb(does) is not None for _, does in splits(plain))
        is_of_paths = bool(moves or sought.doing or parse_change(plain, is_question))
        is_personal = words.istitle() or words.startswith(("my ", "our "))  # "a man with his wife" is a picture
        if is_question or (is_of_paths and is_personal) or words in ("a stranger", "stranger", "strangers"):
            # In "grandma blows out the candles", the picture can still tell much.
            yield Unanswered(words, _WHO, stand_in, narrows=is_of_paths or bool(noun_phrase(sought.looks)))


def _judgements(event: str, is_question: bool) -> Iterator[Unanswered]:
    """Not the "odd" of "odd socks"."""
    for before, word, after in _in_context(event):
        plain, noun = word.lower(), noun_phrase(f"the {after}") if after and after not in PREPOSITIONS else None
        if not is_a(plain.removesuffix("ly"), "judgement", "unusual") or (
            is_a(plain, "verb", "being") and not is_adjective(plain)
        ):
            continue
        is_of_a_thing = noun and not (noun.moves_itself or after in NOUN_EVENTS or before in PRONOUNS)
        if re.fullmatch(r"(?:act|behav|look|seem)\w*", before):
            yield Unanswered(f"{before} {word}", _MOTIVE, "here")
        elif _judges(plain, bool(is_of_a_thing), bool(noun) or before in PRONOUNS, is_question):
            yield Unanswered(word, _MOTIVE, "unusual" * (before in ("anything", "something")))


def _judges(word: str, is_of_a_thing: bool, has_a_noun: bool, is_question: bool) -> bool:
    if is_question:
        return not (is_of_a_thing and is_a(word, "unusual"))
    return has_a_noun and not (is_of_a_thing or is_a(word, "unusual"))


def _identities(event: str, is_question: bool) -> Iterator[str]:
    for before, word, _ in _in_context(event):
        plain, is_own = word.lower().removesuffix("'s"), before in ("my", "our")
        if is_a(plain, "identity") and (is_own or not (category(plain) or is_a(plain, "mostly_verb", "child"))):
            yield f"{before} {word}" if before in DETERMINERS else word
        elif word.endswith("'s") and before not in DETERMINERS and _may_be_a_name(plain):
            yield word
    yield from filter(None, [_name(event, is_question)])


def _in_context(event: str) -> Iterator[tuple[str, str, str]]:
    words = re.findall(r"[\w'-]+", event)
    plain = ["", *map(str.lower, words), ""]
    return zip(plain, words, plain[2:], strict=False)


def _name(event: str, is_question: bool) -> str | None:
    """A subject with no article, which has a capital, or which comes or goes as only a person would."""
    for who, does in list(splits(re.sub(r"^(?:you|we|i) \w+ ", "", event)))[:2][::-1]:
        first, *others = who.split()
        is_titled = others and re.fullmatch(r"(?:mrs?|ms|miss|dr|aunt(?:ie)?|uncle)\.?", first.lower())
        if is_titled:
            return who
        # A question has a capital only for a name, though it be a noun too: "did Amazon deliver?"
        if is_question and does and not others and who.istitle() and is_a(who.lower(), "being") and not category(who):
            return None if who == "Nobody" else who
        if not all(map(_may_be_a_name, who.lower().split())) or is_a(first.lower(), "identity"):
            continue
        has_capitals = who.istitle() and not event.istitle()
        is_known = is_a(first.lower(), *_KNOWN_KINDS) or is_adjective(first.lower())
        if does and (has_capitals or not (others or is_known or is_plural(first))) and _is_done_by_a_person(does):
            return who
        if (
            is_question
            and has_capitals
            and does
            and (not is_known or is_a(first.lower(), "being"))
            and not is_plural(first.lower())
        ):
            return who
    return None


def _is_done_by_a_person(does: str) -> bool:
    change, of_a_thing = (parse_change(f"{who} {does}", True) for who in ("someone", "the light"))
    return plain_verb(does) is not None or bool(change and not of_a_thing)


def _may_be_a_name(word: str) -> bool:
    phrase = noun_phrase(word)
    is_closed = word in DETERMINERS | PRONOUNS | {"there", "nobody", "nothing", "no", "what", "that", "let"}
    is_closed |= verb_form(word) is Form.PAST
    return word.isalpha() and not is_closed and not category(word) and not (phrase and phrase.moves_itself)
