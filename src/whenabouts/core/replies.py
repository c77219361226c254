"""What a question is answered with."""

from dataclasses import dataclass

from whenabouts.core.types import Match


@dataclass(frozen=True)
class Reading:
    """How one part of a sentence was understood."""

    kind: str  # "asks", "event", "context", "which", "period", "camera" or "unanswered"
    meaning: str
    without: str | None = None  # the sentence without this part, if it can do without


@dataclass(frozen=True)
class Reply:
    """The answer to a question, how that was understood, and the moments that it rests on."""

    text: str | None  # in a sentence or two; None for a plain description
    matches: tuple[Match, ...] = ()
    understood: tuple[Reading, ...] = ()  # empty for a plain description
    asks: str | None = None  # "who", "when", "whether", "how many" and so on
    is_answered: bool = True  # False if part of the question could not be, or nothing was recorded then
    count: int | None = None  # of all the matches, however few are given, if it asks how many
    seconds: float | None = None  # if it asks how long
    more: bool = False  # there are matches past `top`
    doubtful: tuple[Match, ...] = ()  # those to judge next, if the query has labels
