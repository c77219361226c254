"""Says how each part of a sentence was read, and what the sentence is without that part."""

import re
from collections.abc import Iterator
from datetime import date
from math import inf

from whenabouts.core.replies import Reading
from whenabouts.core.times import format_length
from whenabouts.query.changes import Kind
from whenabouts.query.film_terms import Style
from whenabouts.query.grammar import may_have_verb, noun_phrase, words_of
from whenabouts.query.lexicon import Form, is_adverb, verb_form
from whenabouts.query.object_query import read_objects, without_length
from whenabouts.query.parsing import Query
from whenabouts.query.people import with_plain_people
from whenabouts.query.questions.everyday import splits
from whenabouts.query.questions.question import Ask, Unanswered
from whenabouts.query.temporal import Relation, TemporalQuery
from whenabouts.search.filters import Filters

_VERBS = {
    Kind.APPEARS: "{} come{s} into view",
    Kind.DISAPPEARS: "{} leave{s} the view",
    Kind.COMES_TO_REST: "{} come{s} to rest",
    Kind.LEAVES_REST: "{} leave{s} a place of rest",
    Kind.STARTS: "the start of {}",
    Kind.STOPS: "the end of {}",
}
_STYLES = {
    Style.FACE: "close-up of a face",
    Style.CLOSE: "close-up",
    Style.GREY: "black and white",
    **{one: f"{one} shot" for one in (Style.MEDIUM, Style.WIDE, Style.SHAKY, Style.STATIC, Style.MOVING)},
}


def understood(query: Query, filters: Filters, has_cameras: bool) -> tuple[Reading, ...]:
    """Nothing for a plain description, or for one with a single "before" or "after"."""
    question, text = query.question, query.text
    is_reworded = has_cameras and not query.temporal and with_plain_people(query.event) != question.wording
    if query.is_literal or not (
        question.is_asked or question.period or question.camera or query.is_strict or is_reworded
    ):
        return ()
    readings = []
    if question.ask:
        unit = f" {question.unit}" * bool(question.unit)
        plain = " ".join(
            [query.named(_worded(query)), question.camera_words, *(question.period.phrases if question.period else ())]
        )
        readings.append(Reading("asks", f"{question.ask}{unit}", None if query.main.is_activity else _tidied(plain)))
    if query.pick:
        readings.append(Reading("which", f"the {query.pick}", _without_pick(text, query.pick.words)))
    if not (question.ask is Ask.UNUSUAL or (question.ask is Ask.WHAT and not query.temporal)):
        readings.append(Reading("event", _event(query.main)))
    readings += _contexts(query, text)
    if question.period or (filters.period and query.main.is_activity):
        rest = _without(text, *question.period.phrases) if question.period else None
        readings.append(Reading("period", to_the_minute(filters.period), rest))
    if question.camera:
        readings.append(Reading("camera", f"camera {question.camera}", _without_camera(text, question.camera_words)))
    readings += [
        Reading("unanswered", f'not answered: "{one.words}"', with_stand_in(text, one)) for one in question.unanswered
    ]
    return tuple(readings)


def is_only_pictured(event: Query) -> bool:
    """Whether a question's verb was not one that is known, so that the words could only be matched as they are."""
    is_read = event.styles or event.change or event.exclusion or event.quoted or event.is_activity
    words = words_of(looks := read_objects(event.event).looks)
    is_a_thing = noun_phrase(looks) and not (may_have_verb(words) or is_adverb(words[-1]) or words[-1].endswith("est"))
    return event.is_question and not (is_read or is_a_thing)


def to_the_minute(period: str) -> str:
    """With "on" for one whole day."""
    day = re.match(r"from (\S+) 00:00:00 until (\S+) 00:00:00(?! UTC)", period)
    if day and (date.fromisoformat(day[2]) - date.fromisoformat(day[1])).days == 1:
        period = f"on {day[1]}{period[day.end() :]}"
    return re.sub(r"(\d\d:\d\d):\d\d", r"\1", period)


def with_stand_in(sentence: str, *parts: Unanswered) -> str | None:
    """None if the words are not there to take out."""
    rest = sentence
    for part in parts:
        rest = re.sub(rf"(?<!\w){re.escape(part.words)}(?!\w)", part.stand_in, rest, count=1, flags=re.IGNORECASE)
    rest = _tidied(rest)
    is_a_stub = re.fullmatch(r"\W*(?:did|does|was|were|is|are|has|have|how many)?\W*", rest, re.IGNORECASE)
    return None if is_a_stub or rest == _tidied(sentence) else rest


def _contexts(query: Query, text: str) -> Iterator[Reading]:
    if link := query.temporal:
        yield from _contexts(query.events[0], text)
        said = " and ".join(f'"{_whole(one)}"' for one in query.events[1:])
        yield Reading("context", f"{_relation(link)} {said}", _without_context(text, link))


def _whole(query: Query) -> str:
    which = f"the {query.pick} time " if query.pick else ""
    if not query.temporal:
        return which + _event(query)
    return f"{which}{_whole(query.events[0])} {_relation(query.temporal)} {' and '.join(map(_whole, query.events[1:]))}"


def _relation(link: TemporalQuery) -> str:
    if not link.gap:
        return str(link.relation)
    (least, most), side = link.gap, "of" if link.relation is Relation.NEAR else link.relation
    if most == inf:
        return f"over {format_length(least)} {side}"
    return f"{f'{format_length(least)} to' if least else 'within'} {format_length(most)} {side}"


def _event(query: Query) -> str:
    filmed = ", ".join(_STYLES.get(one, one.replace("_", " ")) for one in query.styles)
    return filmed if query.is_only_style else query.named(_plain_event(query)) + f" ({filmed})" * bool(filmed)


def _plain_event(query: Query) -> str:
    if query.is_activity:
        return "anything that moved or was heard"
    if query.exclusion:
        lasting = query.event.removeprefix(without_length(query.event))
        return f"{query.exclusion.wanted} without {' or '.join(query.exclusion.unwanted)}{lasting}".strip()
    if (change := query.change) and (query.is_question or change.is_bare):
        rest = f" ({change.rest})" * bool(change.rest and change.rest not in change.state)
        ending = "" if (subject := noun_phrase(change.state)) and subject.is_plural else "s"
        return _VERBS[change.kind].format(change.state, s=ending) + rest
    if is_only_pictured(query):
        return f'anything like "{query.event}"'
    return re.sub(r"^some(?:one|body)$", "a person", with_plain_people(query.event), flags=re.IGNORECASE)


def _worded(query: Query) -> str:
    """As a description, in which a verb agrees with its subject."""
    if link := query.temporal:
        return _worded(query.events[0]) + query.event.removeprefix(link.base)
    for who, does in splits(query.event) if query.change and query.question.is_verb_plain else ():
        subject, (verb, _, rest) = noun_phrase(who), does.partition(" ")
        if subject and subject.moves_itself and not subject.is_plural and verb_form(verb) is Form.PLAIN:
            return f"{who} {verb}{'es' if verb == 'go' else 's'} {rest}"
    return query.event


def _without_camera(text: str, words: str) -> str | None:
    stand_in = {"into": "in", "the": "it", "my": "it", "our": "it"}.get(words.split()[0].lower(), "")
    return with_stand_in(text, Unanswered(words, "", stand_in))


def _without_pick(text: str, words: str) -> str | None:
    whole = re.search(rf"(?:\b(?:for )?(?:the|a) )?{re.escape(words)}(?: time\b|(?=\W*$| (?:at|on|in) ))", text)
    return _without(text, whole[0] if whole else words)


def _without_context(text: str, link: TemporalQuery) -> str | None:
    last = re.escape(" ".join((link.closing or link.context).split()[-2:]))
    opening = r"(?:(?:and|but|just|right|within|about|at least|\w+ than)\s+)*(?:\w+\s+(?:sec|min|hour|day)\w*\s+)?"
    words = {"near": "of", "while": "while|when|during", "until": "until|till", "between": "between|from"}.get(
        link.relation, link.relation
    )
    found = re.search(rf",?\s*\b{opening}(?:{words})\b.*?{last},?", text, re.IGNORECASE)
    return found and _tidied(f"{text[: found.start()]} {text[found.end() :]}")


def _without(text: str, *phrases: str) -> str | None:
    return with_stand_in(text, *(Unanswered(one, "") for one in phrases))


def _tidied(text: str) -> str:
    return re.sub(r" (?=[?,.])", "", " ".join(text.split())).strip(" ,")
