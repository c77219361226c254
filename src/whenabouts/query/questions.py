"""Reads "when did the van arrive?" as the event that it asks about."""

import re

from whenabouts.query.subjects import category

_COUNT = r"how\s+(?:many\s+times|often)"
_AUXILIARY = r"(?:did|does|do|was|were|is|are|has|have|had|will)"
_QUESTION = re.compile(
    rf"""\s*(?:
      (?: (?P<count>{_COUNT}) | when | (?:at\s+)?what\s+(?:time|point) ) (?:\s+{_AUXILIARY}|['\u2019]s)\s+
        (?:there\s+(?:been\s+)?)?
    | (?:is|are|was|were)\s+there\s+
    | (?:did|does|has|was|were|is)\s+(?=any(?:one|body)\b|(?:the|an?|my|our|some(?:one|body))\b.*\?)
    | (?:show|tell)\s+me\s+(?:when|where|every\s+time)\s+ | find\s+(?:when|where|every\s+time)\s+
    | (?P<count_alone>{_COUNT})\s+(?!to\b) | (?P<tally>how\s+many)\s+
    )(?P<event>.*\w.*?)[\s?\uff1f]*""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def read_question(sentence: str) -> tuple[str, bool]:
    """The event, and whether it is to be counted. Any other sentence is its own event."""
    if not (match := _QUESTION.fullmatch(sentence)) or (match["tally"] and not category(match["event"])):
        return sentence, False
    event = re.sub(r"\bany(?=one\b|body\b|thing\b)", "some", match["event"].rstrip("?\uff1f \t\n"), flags=re.IGNORECASE)
    return event, bool(match["count"] or match["count_alone"] or match["tally"])


def has_plain_verb(sentence: str) -> bool:
    """Whether the event's verb has lost its ending to "did" or the like, as in "when did the bus stop?"."""
    match = _QUESTION.fullmatch(sentence)
    return bool(match and re.search(r"\b(?:did|does|do|will)\b", sentence[: match.start("event")], re.IGNORECASE))
