"""Cuts a model's rewrite of a query down to one sentence, and checks that it still means the query."""

import re

from whenabouts.query.actions import actions, meaning, postures
from whenabouts.query.temporal import Relation, parse
from whenabouts.query.words import content_stems, split_words, stem

ENRICH = (
    'The frames show: "{query}". Rewrite that as one sentence that adds what you see: colours, clothes, objects and'
    " the place. Keep the action the same, and add no other action."
)
SENTENCE_TOKENS = 48

_MOST_WORDS = 40  # about what the default encoder reads
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"”]?\s+(?=[A-Z])|\n")


def first_sentence(reply: str) -> str:
    lines = [line for line in reply.strip().splitlines() if line.strip() and not line.rstrip().endswith(":")]
    return _SENTENCE_END.split(lines[0].strip())[0].strip(' *"“”') if lines else ""


def fault(query: str, rewrite: str) -> str | None:
    """Why the rewrite cannot stand for the query. A second action would stretch the interval."""
    words, asked = split_words(rewrite), content_stems(query)
    if not words:
        return "empty reply"
    if len(words) > _MOST_WORDS:
        return "too long"
    said = set(map(stem, words))
    if needed := actions(query) or postures(query):
        if not meaning(needed) <= meaning(said):
            return "drops the action"
    elif 2 * len(asked & said) < len(asked):
        return "drops the subject"
    if meaning(actions(rewrite)) - meaning(asked) or (_is_sequence(rewrite) and not _is_sequence(query)):
        return "adds an action"
    return None if content_stems(rewrite) - asked else "adds nothing"


def _is_sequence(sentence: str) -> bool:
    reading = parse(sentence)
    return reading is not None and reading.relation is not Relation.WHILE
