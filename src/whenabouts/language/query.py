"""A sentence, parsed once for all the stages of a search."""

import re
from dataclasses import dataclass
from functools import lru_cache

from whenabouts.core.types import Request, Task
from whenabouts.language.changes import Change, parse_change
from whenabouts.language.exclusions import Exclusion, split_exclusions
from whenabouts.language.questions import read_question
from whenabouts.language.temporal import TemporalQuery, parse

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

    @property
    def request(self) -> Request:
        return Request((self.text,), Task.QUESTION if self.text.rstrip().endswith(("?", "\uff1f")) else Task.QUERY)

    @property
    def main(self) -> "Query":
        """The X of "X after Y", or else all of it."""
        return parse_query(self.temporal.base) if self.temporal else self

    @property
    def is_question(self) -> bool:
        return self.event != self.text


@lru_cache(maxsize=1024)  # a grounder is given the text, once for each video
def parse_query(text: str) -> Query:
    event, is_count = read_question(text)
    quoted = tuple("".join(match) for match in _QUOTED.findall(text))
    return Query(text, event, is_count, parse(event), parse_change(event), split_exclusions(event), quoted)
