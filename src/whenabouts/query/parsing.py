"""A sentence, parsed once for all the stages of a search."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from whenabouts.core.examples import Feedback, Mention, Role
from whenabouts.core.types import Request, Task
from whenabouts.query.chains import split_chain
from whenabouts.query.changes import Change, parse_change
from whenabouts.query.exclusions import Exclusion, split_exclusions
from whenabouts.query.film_terms import Style, split_styles
from whenabouts.query.object_query import without_length
from whenabouts.query.questions.everyday import ANYTHING, plain_event
from whenabouts.query.questions.picks import Pick
from whenabouts.query.questions.question import Ask, Footage, Question
from whenabouts.query.questions.reading import read_question, split_off_pick
from whenabouts.query.temporal import Relation, TemporalQuery
from whenabouts.query.words import QUOTED

_NO_FOOTAGE = Footage()
_OF_VISITS = re.compile(r" (?:in|out|off|up)$|^(?:arrival|departure|visit)s\b")  # "someone pops in"
_IN_ORDER = Relation.BEFORE, Relation.AFTER


@dataclass(frozen=True)
class Query:
    text: str
    event: str  # without the words that ask for it, and in the words that are known
    question: Question
    temporal: TemporalQuery | None = None  # how its `events` are related, if it has several
    events: tuple["Query", ...] = ()  # the X of "X after Y", and then its contexts
    change: Change | None = None
    exclusion: Exclusion | None = None
    quoted: tuple[str, ...] = ()  # phrases to find word for word
    pick: Pick | None = None
    is_activity: bool = False  # it asks for all that moved or was heard
    is_question: bool = False  # it asks when this happens, and so is no caption of a whole shot
    is_count: bool = False  # it wants a moment for each object, and not one for all that are there together
    is_strict: bool = False  # an event counts only where its context is found
    is_literal: bool = False  # it was taken as a plain description
    against: tuple[str, ...] = ()  # what it must be told from, as the Y of "X without Y" must from the X
    styles: tuple[Style, ...] = ()  # how it was filmed
    is_only_style: bool = False  # it says nothing of what was filmed
    mentions: tuple[Mention, ...] = ()  # the named things whose sorts stand for them in `event`
    feedback: Feedback | None = None

    @property
    def request(self) -> Request:
        wording = self.event if self.question.pick else self.question.wording  # a search picks among all the videos
        task = Task.QUESTION if wording.rstrip().endswith(("?", "\uff1f")) else Task.QUERY
        return Request((wording,), task, literal=self.is_literal)

    @property
    def main(self) -> "Query":
        """The X of "X after Y, before Z", or else all of it."""
        return self.events[0].main if self.events else self

    @property
    def leaves(self) -> tuple["Query", ...]:
        """X, Y and Z, or else itself."""
        return tuple(leaf for one in self.events for leaf in one.leaves) or (self,)

    @property
    def is_chain(self) -> bool:
        """Whether it is more than one event with one context, which a caption may have."""
        is_nested = any(one.temporal or one.pick for one in self.events)
        return bool(self.temporal and (self.is_strict or is_nested or self.temporal.relation is Relation.UNTIL))

    @property
    def needs_all(self) -> bool:
        """Whether its answer rests on every match, as a count does."""
        return self.question.ask not in (None, Ask.WHEN, Ask.WHETHER) or self.main.is_activity

    @property
    def is_unseen(self) -> bool:
        """Whether it has words that no object can be held to, such as a name."""
        return any(one.narrows for one in self.question.unanswered)

    @property
    def unwanted(self) -> tuple["Query", ...]:
        """The Y of "X without Y"."""
        named = [Mention(thing, Role.SUBJECT) for thing, role in self.mentions if role is Role.LEFT_OUT]
        events = []
        for text in self.exclusion.unwanted if self.exclusion else ():
            own = [one for one in named if one.thing.sort.split()[-1] in text.split()][:1]
            named = [one for one in named if one not in own]
            events.append(replace(self.opposed(_plain(text)), mentions=tuple(own)))
        return tuple(events)

    @property
    def words_to_see(self) -> str:
        """Those that describe its picture, as the X of "X without Y" does."""
        return self.exclusion.wanted if self.exclusion else "" if self.is_only_style else self.event

    @property
    def with_names(self) -> "Query":
        """For what is said or written, where a name is only a word."""
        if not self.mentions:
            return self
        wording, event = self.named(self.question.wording), self.named(self.question.event)
        return replace(self, question=replace(self.question, wording=wording, event=event))

    def named(self, words: str) -> str:
        """With its names back in the place of their sorts."""
        for thing, role in self.mentions:
            named = f"{thing.sort} that is not {thing.name}" if role is Role.OTHER_THAN else thing.name
            words = words.replace(thing.sort, named, 1)
        return words

    def with_feedback(self, feedback: Feedback) -> "Query":
        """It is of the whole sentence's moments, which are those of its main event."""
        events = (self.events[0].with_feedback(feedback), *self.events[1:]) if self.events else ()
        return replace(self, events=events, feedback=feedback)

    def opposed(self, unwanted: "Query") -> "Query":
        """`unwanted`, which must then fit better than what this one wants."""
        wanted = self.main.words_to_see
        return replace(unwanted, against=(wanted,) if wanted else ())


@lru_cache(maxsize=1024)  # a `Grounder` is given text, once for each video
def parse_query(text: str, literal: bool = False, footage: Footage = _NO_FOOTAGE) -> Query:
    if literal:
        return Query(text, text, Question(text, text), quoted=_quoted_in(text), is_literal=True)
    question = read_question(text, footage)
    is_asked = question.ask is not None
    is_everyday = is_asked or (bool(question.pick) and footage.is_all_fixed)
    query = _parse(question.event, question, is_asked, is_everyday, footage.is_all_fixed)
    if footage.is_all_fixed and not (is_asked or query.change or query.temporal) and _OF_VISITS.search(question.event):
        everyday = _parse(question.event, question, False, True)
        query = everyday if everyday.change or everyday.event.startswith("someone") else query
    query = _as_asked(query, question) if is_asked or question.pick else query
    return replace(query, text=text, question=question, pick=question.pick, quoted=_quoted_in(text))


def queries_of(request: Request) -> list[Query]:
    return [parse_query(text, request.literal) for text in request.queries]


def _plain(event: str) -> Query:
    return _parse(event, Question(event, event), False, False)


def _parse(event: str, whole: Question, is_strict: bool, is_everyday: bool, is_of_objects: bool = False) -> Query:
    """`is_everyday` if it may be in an owner's own words, and `is_of_objects` if all is followed."""
    if not (temporal := split_chain(event)):
        own = Question(event, event, is_verb_plain=whole.is_verb_plain, unanswered=whole.unanswered)
        filmed, styles = split_styles(event)
        if not filmed and styles:
            return Query(event, event, own, styles=styles, is_only_style=True)
        event = plain_event(filmed) if is_everyday and not QUOTED.search(event) else filmed
        change, exclusion = parse_change(event, whole.is_verb_plain), split_exclusions(without_length(event))
        query = Query(event, event, own, change=change, exclusion=exclusion, quoted=_quoted_in(event))
        return replace(query, styles=styles, is_activity=is_everyday and event == ANYTHING and not styles)
    is_strict |= temporal.is_exact

    def context(text: str) -> Query:
        rest, pick = split_off_pick(text, is_everyday or is_of_objects, is_everyday)
        query = _parse(rest, replace(whole, is_verb_plain=bool(pick)), is_strict, is_everyday, is_of_objects)
        return replace(_with_main(query, is_count=bool(pick)), pick=pick)

    base = _parse(temporal.base, whole, is_strict, is_everyday, is_of_objects)
    events = base, *map(context, filter(None, (temporal.context, temporal.closing)))
    is_nested = any(one.temporal and one.temporal.relation in _IN_ORDER for one in events)
    is_strict |= any(one.pick or one.is_strict for one in events) or (is_nested and temporal.relation in _IN_ORDER)
    query = Query(event, event, Question(event, event), temporal, events, quoted=_quoted_in(event))
    return (
        _strict(query) if is_strict else replace(query, change=parse_change(event), exclusion=split_exclusions(event))
    )


def _strict(query: Query) -> Query:
    return replace(query, is_strict=True, events=tuple(map(_strict, query.events))) if query.temporal else query


def _as_asked(query: Query, question: Question) -> Query:
    is_of_each = question.pick is not None or question.ask not in (Ask.WHEN, Ask.WHETHER, Ask.HOW_LONG)
    return _with_main(query, is_question=question.ask is not None, is_count=is_of_each)


def _with_main(query: Query, **flags: bool) -> Query:
    events = (_with_main(query.events[0], **flags), *query.events[1:]) if query.events else ()
    return replace(query, events=events, **flags)  # type: ignore[arg-type]


def _quoted_in(text: str) -> tuple[str, ...]:
    return tuple("".join(match) for match in QUOTED.findall(text))
