"""A question's parts."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from whenabouts.query.questions.periods import Period
from whenabouts.query.questions.picks import Pick


class Ask(StrEnum):
    WHEN = "when"
    WHO = "who"
    WHAT = "what happened"
    WHETHER = "whether"
    HOW_MANY = "how many"
    HOW_MANY_TIMES = "how many times"
    HOW_OFTEN = "how often"
    HOW_LONG = "how long"
    BUSIEST = "busiest"
    QUIETEST = "quietest"
    UNUSUAL = "unusual"

    @property
    def is_count(self) -> bool:
        return self in (Ask.HOW_MANY, Ask.HOW_MANY_TIMES, Ask.HOW_OFTEN)


class Footage(NamedTuple):
    """What is searched, as far as that decides how a sentence is read."""

    has_dates: bool = False
    cameras: tuple[str, ...] = ()  # the names of the fixed ones
    is_all_fixed: bool = False


class Unanswered(NamedTuple):
    words: str
    reason: str
    stand_in: str = ""  # the words to ask with in their place
    narrows: bool = True  # without them, the moments would be others


@dataclass(frozen=True)
class Question:
    """A plain description is one too, which asks nothing."""

    event: str
    wording: str  # the sentence without its period and camera
    ask: Ask | None = None
    pick: Pick | None = None
    period: Period | None = None
    camera: str | None = None
    camera_words: str = ""
    counted: str = ""  # the "cars" of "how many cars"
    unit: str = ""  # the "day" of "the busiest day"
    is_verb_plain: bool = False  # the verb has lost its ending to "did", as in "when did the bus stop?"
    unanswered: tuple[Unanswered, ...] = ()

    @property
    def is_asked(self) -> bool:
        """Whether it needs an answer in words."""
        return bool(self.ask or self.pick or self.unanswered)
