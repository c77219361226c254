"""Finds the words that choose among the times that something happens: "the second time", "last", "the longest"."""

import re
from typing import NamedTuple

from whenabouts.query.grammar import noun_phrase, opening_phrase
from whenabouts.query.lexicon import verb_form
from whenabouts.query.numbers import NUMBER, amount
from whenabouts.query.questions.everyday import comes_and_goes, splits


class Pick(NamedTuple):
    place: int  # from 1; from -1 for the last, or the longest
    words: str
    by_length: bool = False
    number: int = 1  # the three of "the last three"

    def __str__(self) -> str:
        end = ("shortest", "longest") if self.by_length else ("first", "last")
        nth = _ORDINALS[at] if (at := abs(self.place) - 1) < len(_ORDINALS) else f"number {at + 1}"
        name = end[self.place < 0] if not at else f"{nth} {end[self.place < 0]}".removesuffix(" first")
        return f"{name} {self.number}" if self.number > 1 else name


_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_NTH = rf"(?:{'|'.join(_ORDINALS)}|[1-9]\d*(?:st|nd|rd|th))"
_LAST = r"(?:last|latest|final|most\ recent(?:ly)?|newest)"
_LONG, _SHORT = r"(?:longest|most\ time)", r"(?:shortest|briefest|quickest|least\ time)"
_WHICH = rf"""(?:very\ )?(?P<which>(?:{_NTH}[-\ ](?:to[-\ ])?)?(?:{_LAST}|{_LONG}|{_SHORT})|earliest|penultimate|{_NTH})
    (?:\ (?P<number>{NUMBER})(?=\ \w)(?<!one))?"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_OCCASION = r"(?:time|occasion|(?:moment|sighting|instance|occurrence|appearance|shot|sign)(?=s?\ of\b))s?"
_TIMES = [
    re.compile(rf"^(?:the\ )?{_WHICH}\ {_OCCASION}(?:\ (?:that|when|where|of))?\ (?=\S)", _FLAGS),
    re.compile(rf",?\ (?:for\ )?the\ {_WHICH}\ time(?=$|,)", _FLAGS),
]
_OF_A_NOUN = re.compile(rf"^(?:the\ )?{_WHICH}\ (?P<noun>.+)", _FLAGS)
_ADVERB = re.compile(rf"(?:^|\ )(?:for\ )?(?:the\ )?{_WHICH}(?:\ (?:amount\ of\ )?time)?(?=$|\ (?P<next>\w+))", _FLAGS)
_RELATIVE = re.compile(r" (?:to(?= (?!(?:the|an?|my|our)\b))|who|that|which)(?= \w)", re.IGNORECASE)


def take_pick(event: str, of_nouns: bool, is_question: bool) -> tuple[str, Pick | None]:
    """The event without it. "The second time" always counts, and "the second car" with `of_nouns`."""
    for pattern in _TIMES:
        if match := pattern.search(event):
            return f"{event[: match.start()]} {event[match.end() :]}".strip(), _pick(match)
    if not of_nouns:
        return event, None
    if match := _OF_A_NOUN.fullmatch(event):
        noun = re.sub(r"^(?:ones?\b|(?=(?:to|in|out|here)\b))", "person ", match["noun"], flags=re.IGNORECASE)
        rest = " ".join(_RELATIVE.sub("", noun, count=1).split())
        rest = {"person in": "person came in", "person out": "person went out"}.get(rest.lower(), rest)
        if any(_recurs(" ".join(rest.split()[:length])) for length in (1, 2, 3)):
            return rest if match["number"] or re.match(
                "(?:any|some)(?:one|body)", rest
            ) else f"{'an' if rest[0] in 'aeiou' else 'a'} {rest}", _pick(match)
    has_a_doer = any((one := noun_phrase(who)) and one.moves_itself for who, _ in splits(event))
    for match in _ADVERB.finditer(event) if has_a_doer or is_question else ():
        word = (match["next"] or "").lower()
        if word and not (match.start() and is_question):  # "first aid"
            continue
        is_adverb = not word or word in ("to", "in", "out", "here", "there", "at", "on", "one", "been", "seen")
        is_adverb |= bool(verb_form(word)) and not re.search(r"\b(?:the|an?) ", match[0], re.IGNORECASE)
        is_a_verb = not word and re.search(r"\b(?:at|an?|per|did|it|they)$", event[: match.start()], re.IGNORECASE)
        if is_adverb and not is_a_verb:  # as in "did it last"
            after = re.sub(r"^(?: one)?(?: (?:to|who|that))?(?= |$)", "", event[match.end() :], flags=re.IGNORECASE)
            return f"{event[: match.start()]}{after}".strip(), _pick(match)
    return event, None


def _recurs(noun: str) -> bool:
    """A second car comes after the first, but a second floor does not."""
    phrase = noun_phrase(f"the {noun}") or opening_phrase(f"the {noun}")
    return bool(phrase and comes_and_goes(phrase))


def _pick(match: re.Match[str]) -> Pick:
    which, nth = match["which"].lower(), re.match(_NTH, match["which"].lower())
    place = 1 + (which == "penultimate") if not nth else int(nth[0][:-2]) if which[0].isdigit() else 0
    place = place or _ORDINALS.index(nth[0] if nth else "first") + 1
    is_from_end = which == "penultimate" or bool(re.search(f"{_LAST}|{_LONG}", which, _FLAGS))
    words = match.string[match.start("which") : match.end("number" if match["number"] else "which")]
    by_length, number = bool(re.search(f"{_LONG}|{_SHORT}", which, _FLAGS)), amount(match["number"] or "1")
    return Pick(-place if is_from_end else place, words, by_length, max(int(number), 1))
