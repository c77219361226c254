"""Takes a chapter's title from its own words."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from whenabouts.core.protocols import TextEncoder
from whenabouts.core.types import Span, unit
from whenabouts.query.words import content_stems, is_content, split_words
from whenabouts.sources.speech.transcript_file import Transcript
from whenabouts.sources.text.lines import TextLine

_MOST_WORDS, _CANDIDATES = 3, 16
_FILLERS = frozenset(
    """um uh oh okay ok yeah yes well now next today let lets ll ve re m d don just really going get got like know
    think want also all more most much many every other than because should must may might move turn talk look first
    last""".split()
)


def key_phrases(
    spans: Sequence[Span],
    wanted: Sequence[bool],
    transcript: Transcript | None,
    text: Sequence[TextLine],
    encoder: TextEncoder | None,
) -> list[str]:
    """For each span that is `wanted`: of the phrases that set it apart, the nearest to all that is said in it.

    With no speech, it is the most prominent text on screen.
    """
    middles = np.array([span.middle for span in transcript.sentence_spans()] if transcript else [])
    texts = transcript.sentence_texts() if transcript else []
    rows = [np.flatnonzero((span.start <= middles) & (middles < span.end)) for span in spans]
    counts = [Counter(stem for at in own for stem in content_stems(texts[at])) for own in rows]
    spread = Counter(stem for own in counts for stem in own)

    def spoken(at: int) -> str:
        def weight(phrase: str) -> float:
            stems = content_stems(phrase)
            return sum(counts[at][one] * math.log((len(spans) + 1) / max(spread[one], 1)) for one in sorted(stems))

        phrases = dict.fromkeys(phrase for row in rows[at] for phrase in _phrases(texts[row]))
        if not (transcript and encoder and (best := sorted(phrases, key=weight, reverse=True)[:_CANDIDATES])):
            return ""
        title = best[int(np.argmax(encoder.encode_text(best) @ unit(transcript.vectors[rows[at]].sum(axis=0))))]
        return title[0].upper() + title[1:]

    def shown(span: Span) -> str:
        own = [line for line in text if line.span.overlap(span) > line.span.length / 2]
        return max(own, key=lambda line: line.box.w * line.box.h * line.span.overlap(span)).text if own else ""

    return [(spoken(at) or shown(span)) if wanted[at] else "" for at, span in enumerate(spans)]


def _phrases(sentence: str) -> Iterator[str]:
    """The ends of the runs of content words, which in English are mostly nouns."""
    run: list[str] = []
    for token in [*re.findall(r"[^\s,.;:!?\"()。、\uff0c]+|\S", sentence), "."]:
        if (words := split_words(token)) and all(is_content(word) and word not in _FILLERS for word in words):
            run.append(token)
        else:
            yield from (" ".join(run[-count:]) for count in range(1, min(len(run), _MOST_WORDS) + 1))
            run = []
