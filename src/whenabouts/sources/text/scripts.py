"""Which scripts can be read, and what the user is told of the others."""

import unicodedata
from collections.abc import Sequence

from whenabouts.core.times import format_time
from whenabouts.core.types import Span
from whenabouts.core.wording import listed

READABLE = "Only the Latin alphabet, Chinese and Japanese are read."

_KNOWN = ("LATIN", "CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")


def has_unreadable_letters(text: str) -> bool:
    """A single one is more likely a symbol."""
    return sum(one.isalpha() and not unicodedata.name(one, "").startswith(_KNOWN) for one in text) > 1


def unread_note(where: str, spans: Sequence[Span] = ()) -> str:
    starts = list(dict.fromkeys(format_time(span.start) for span in spans))
    when = f", from {listed(starts, 3)}," if starts else ""
    return f"Some text on screen in {where}{when} could not be read: it is in another script, or unclear. {READABLE}"
