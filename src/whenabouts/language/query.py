"""A sentence, parsed once for all the stages of a search."""

import re
from dataclasses import dataclass
from functools import lru_cache

from whenabouts.core.types import Request, Task
from whenabouts.language.temporal import TemporalQuery, parse

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”')


@dataclass(frozen=True)
class Query:
    text: str
    temporal: TemporalQuery | None  # its two events, if it has before, after, then or while
    quoted: tuple[str, ...]  # phrases to find word for word

    @property
    def request(self) -> Request:
        return Request((self.text,), Task.QUESTION if self.text.rstrip().endswith(("?", "\uff1f")) else Task.QUERY)


@lru_cache(maxsize=1024)  # a grounder is given the text, once for each video
def parse_query(text: str) -> Query:
    return Query(text, parse(text), tuple("".join(match) for match in _QUOTED.findall(text)))
