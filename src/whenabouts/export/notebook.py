"""Lists of matches that a notebook shows as stills, each over a timeline of its video."""

from typing import TypeVar

from whenabouts.core.jpeg import jpeg_url
from whenabouts.core.pages import page_bytes
from whenabouts.core.types import Match
from whenabouts.export.portraits import still_or_none

M = TypeVar("M", Match, Match | None)

_MOST_SHOWN, _SIDE = 24, 320


class Matches(list[M]):
    def _repr_html_(self) -> str:
        stills = ((one, one and still_or_none(one, _SIDE)) for one in self[:_MOST_SHOWN])
        cards = [(one, still and jpeg_url(still)) for one, still in stills]
        return page_bytes("notebook_matches.html", cards=cards, more=len(self) - len(cards)).decode()
