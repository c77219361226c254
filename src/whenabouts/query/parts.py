"""The parts of a description, each of which must be there: "a dog" and "the bed" in "a dog on the bed"."""

from functools import lru_cache

from whenabouts.query.actions import subject
from whenabouts.query.words import DETERMINERS, is_content, split_words

_MOST_PARTS = 3  # each takes a run of the encoder


@lru_cache(maxsize=1024)
def parts_of(sentence: str) -> tuple[str, ...]:
    """Its first runs of words that carry meaning, with the subject apart from its verb. A single run has no parts."""
    words, verb_at = sentence.lower().split(), len(subject(sentence).split())
    runs: list[list[str]] = [[]]
    for at, word in enumerate(words):
        has_meaning = any(map(is_content, split_words(word)))
        # A verb keeps its object: "slices" says little, and "slices a tomato" much.
        is_objects_article = 0 < verb_at < at <= verb_at + 2 and len(runs[-1]) == 1 and word in DETERMINERS
        if runs[-1] and (at == verb_at or not (has_meaning or is_objects_article)):
            runs.append([])
        if has_meaning or is_objects_article:
            runs[-1].append(word.strip(".,;:!?"))
    parts = tuple(dict.fromkeys(" ".join(run) for run in runs if run))
    return parts[:_MOST_PARTS] if len(parts) > 1 else ()
