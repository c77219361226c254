"""Finds a query in the text on screen: word for word but for a misread letter, and by the words that they share."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from whenabouts.combining.nms import nms
from whenabouts.core.types import Box, Moment, Span
from whenabouts.query.parsing import Query
from whenabouts.query.words import DETERMINERS, content_stems, is_content, split_words, stem
from whenabouts.sources.text.lines import TextLine
from whenabouts.sources.text.paragraphs import paragraphs

_SURE = 0.99
_ONE_WORD, _ONE_THING = 0.95, 0.6  # "a dog" is more likely meant as a thing to see than "dog" is
_MISREAD = 0.93  # a factor
_MOST_BY_SHARED, _LEAST_SHARED = 0.9, 0.5
_LEAST_FOR_CONFUSION, _LEAST_FOR_ANY_ERROR, _LEAST_INSIDE_A_WORD = 5, 7, 10  # letters
_CONFUSED = set("ao bh ce co eo ft gq hn ij lt nu uv".split())
_LOOKALIKES = str.maketrans("1i05", "llos")
_GAP_SECONDS = 1.5
_ASKING_WORDS = content_stems("slide sign caption title text screen says written reads about mentions")


class TextSearch:
    def __init__(self, lines: Sequence[TextLine]) -> None:
        self._words = [[(word, line) for line in one for word in split_words(line.text)] for one in paragraphs(lines)]
        self._letters = [_folded("".join(word for word, _ in words)) for words in self._words]
        self._with_stem: defaultdict[str, dict[int, TextLine]] = defaultdict(dict)  # by paragraph
        for at, words in enumerate(self._words):
            for word, line in words:
                self._with_stem[stem(word)].setdefault(at, line)

    def __len__(self) -> int:
        return sum(map(len, self._words))

    def moments(self, query: Query) -> list[Moment]:
        if query.quoted:
            return _joined([one for phrase in query.quoted for one in self._phrase(split_words(phrase), _SURE)])
        words = split_words(query.question.event)
        if not (weight := sum(map(is_content, words))):
            return []
        score = _SURE if weight > 1 else _ONE_THING if words[0] in DETERMINERS else _ONE_WORD
        return _joined([*self._phrase(words, score), *self._by_shared(query.question.event)])

    def _phrase(self, words: list[str], score: float) -> Iterator[Moment]:
        if not words:
            return
        letters, stems = _folded("".join(words)), list(map(stem, words))
        is_long = len(words) > 1 and len(letters) >= _LEAST_INSIDE_A_WORD
        alike = process.extract(letters, self._letters, scorer=fuzz.partial_ratio, score_cutoff=80, limit=None)
        for at in sorted({*(at for *_, at in alike), *self._with_stem.get(stems[0], ())}):
            own, lines = zip(*self._words[at], strict=True)
            for first in range(len(own)):
                run, shown = own[first : first + len(words)], lines[first : first + len(words)]
                if list(map(stem, run)) == stems:
                    yield from _moment(shown, score)
                elif len(run) == len(words) and all(map(_may_be, run, words)):
                    yield from _moment(shown, score * _MISREAD)
                # Spaces are often misread too.
                for stop, joined in enumerate(accumulate(own[first : first + len(words) + 2]), first + 1):
                    if _folded(joined) == letters or (stop == first + 1 and is_long and letters in _folded(joined)):
                        yield from _moment(lines[first:stop], score * _MISREAD)

    def _by_shared(self, text: str) -> Iterator[Moment]:
        """Each word weighs by its rarity in the video."""
        stems = content_stems(text)
        asks_for_text = bool(stems & _ASKING_WORDS)
        stems = stems - _ASKING_WORDS
        if len(stems) < 2 - asks_for_text:
            return
        holders = {one: self._with_stem.get(one, {}) for one in sorted(stems)}
        rarity = {one: math.log(1 + len(self._words) / max(len(holders[one]), 1)) for one in stems}
        for at in sorted({at for found in holders.values() for at in found}):
            present = {one: found[at] for one, found in holders.items() if at in found}
            if (share := sum(rarity[one] for one in present) / sum(rarity.values())) > _LEAST_SHARED:
                yield from _moment(list(present.values()), _MOST_BY_SHARED * share**4)


def _may_be(read: str, wanted: str) -> bool:
    """With one letter wrong, a short word is too often another word, and a number always is."""
    if stem(read) == stem(wanted) or _folded(read) == _folded(wanted):
        return True
    if not wanted.isalpha() or Levenshtein.distance(read, wanted, score_cutoff=1) > 1:
        return False
    wrong = {"".join(sorted(pair)) for pair in zip(read, wanted, strict=False) if pair[0] != pair[1]}
    is_confused = len(read) == len(wanted) >= _LEAST_FOR_CONFUSION and (wrong <= _CONFUSED or not read.isalpha())
    return is_confused or min(len(read), len(wanted)) >= _LEAST_FOR_ANY_ERROR


def _folded(letters: str) -> str:
    return letters.replace("rn", "m").translate(_LOOKALIKES)


def _moment(lines: Sequence[TextLine], score: float) -> Iterator[Moment]:
    """If they are ever on screen together."""
    lines = sorted(set(lines), key=lambda line: (line.box.y, line.box.x))
    span = Span(max(line.span.start for line in lines), min(line.span.end for line in lines))
    if span.length > 0:
        box, text = Box.around(np.array([line.box for line in lines])), " ".join(line.text for line in lines)
        yield Moment(span, round(score, 6), box=box, written=text)


def _joined(moments: list[Moment]) -> list[Moment]:
    """Text that moves is read many times over, and is one moment. A weaker kind of match does not lengthen it."""
    joined: list[Moment] = []
    for moment in sorted(nms(moments), key=lambda one: one.span):
        last = joined[-1] if joined else None
        is_alike = last and min(last.score, moment.score) >= _MISREAD * max(last.score, moment.score) - 1e-6
        if last and is_alike and moment.start - last.end <= _GAP_SECONDS:
            joined[-1] = replace(max(last, moment, key=lambda one: one.score), span=last.span.hull(moment.span))
        else:
            joined.append(moment)
    return sorted(joined, key=lambda one: (-one.score, -one.span.length))
