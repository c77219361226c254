"""A sentence, parsed once for all the stages of a search."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from whenabouts.core.types import Request, Task
from whenabouts.query.changes import Change, parse_change
from whenabouts.query.exclusions import Exclusion, split_exclusions
from whenabouts.query.questions import has_plain_verb, read_question
from whenabouts.query.temporal import TemporalQuery, parse

# The first mark follows no letter or digit, as it does in: a 27" screen and a 15" laptop.
_QUOTED = re.compile(r'(?<![A-Za-z0-9])"([^"]+)"|[“„]([^“”]+)[”“]|«([^»]+)»|「([^」]+)」')


@dataclass(frozen=True)
class Query:
    text: str
    event: str  # without the words that ask for it
    is_count: bool  # it asks how many times
    temporal: TemporalQuery | None  # its two events, if it has before, after, then or while
    change: Change | None
    exclusion: Exclusion | None
    quoted: tuple[str, ...]  # phrases to find word for word
    is_literal: bool = False  # it was taken as a plain description
    against: tuple[str, ...] = ()  # what it must be told from, as the Y of "X without Y" must from the X

    @property
    def request(self) -> Request:
        task = Task.QUESTION if self.text.rstrip().endswith(("?", "\uff1f")) else Task.QUERY
        return Request((self.text,), task, literal=self.is_literal)

    @cached_property
    def main(self) -> "Query":
        """The X of "X after Y", or else all of it."""
        return _parse_event(self.temporal.base, has_plain_verb(self.text)) if self.temporal else self

    @cached_property
    def context(self) -> "Query | None":
        """The Y."""
        return _parse_event(self.temporal.context) if self.temporal else None

    @property
    def events(self) -> tuple["Query", ...]:
        """X and Y, or else itself."""
        return (self.main, self.context) if self.context else (self,)

    @cached_property
    def unwanted(self) -> tuple["Query", ...]:
        """The Y of "X without Y"."""
        return tuple(map(self.opposed, map(_parse_event, self.exclusion.unwanted if self.exclusion else ())))

    def opposed(self, unwanted: "Query") -> "Query":
        """`unwanted`, which must then fit better than what this one wants."""
        wanted = self.main.exclusion.wanted if self.main.exclusion else self.main.event
        return replace(unwanted, against=(wanted,) if wanted else ())

    @property
    def is_question(self) -> bool:
        return self.event != self.text


@lru_cache(maxsize=1024)  # a `Grounder` is given text, once for each video
def parse_query(text: str, literal: bool = False) -> Query:
    if literal:
        return Query(text, text, False, None, None, None, _quoted_in(text), is_literal=True)
    event, is_count = read_question(text)
    parsed = _parse_event(event, has_plain_verb(text))
    return replace(parsed, text=text, is_count=is_count, quoted=_quoted_in(text))


def queries_of(request: Request) -> list[Query]:
    return [parse_query(text, request.literal) for text in request.queries]


def _parse_event(event: str, is_verb_plain: bool = False) -> Query:
    change = parse_change(event, is_verb_plain)
    return Query(event, event, False, parse(event), change, split_exclusions(event), _quoted_in(event))


def _quoted_in(text: str) -> tuple[str, ...]:
    return tuple("".join(match) for match in _QUOTED.findall(text))
