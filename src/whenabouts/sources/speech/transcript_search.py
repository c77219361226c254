"""Finds a query in what is said: word for word, and by meaning."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from whenabouts.combining.nms import nms
from whenabouts.core.types import Floats, Moment, Span
from whenabouts.query.parsing import Query
from whenabouts.query.words import content_stems, is_content, split_words, stem, stems_of
from whenabouts.sources.speech.misheard import near_runs
from whenabouts.sources.speech.transcript_file import Transcript

_SURE = 0.99
MISHEARD = 0.9  # less the share of wrong letters
_BY_CONTENT_WORDS = (0.0, 0.6, 0.95, _SURE)  # one word that is said may well be meant as a thing to see

# Log odds that a sentence means the query.
_PER_COSINE, _EVEN_COSINE = 17.0, 0.47
_PER_SHARED = 3.0  # for having all the query's words, each weighed by its rarity
_MOST_BY_MEANING = 0.94
_WEAKEST = 0.05
_MOMENTS = 100

_WHOLE_SECONDS = 8.0  # a phrase is answered with its sentence, unless that is longer
_AROUND_SECONDS = 4.0


def phrases_of(query: Query) -> list[tuple[list[str], float]]:
    """The stems to find word for word, with the score of a match: the quoted parts, or else all of the query."""
    if query.quoted:
        return [(stems, _SURE) for phrase in query.quoted if (stems := stems_of(phrase))]
    words = split_words(query.question.wording)
    weight = sum(map(is_content, words)) + (len(words) > 3)
    return [(stems_of(query.question.wording), _BY_CONTENT_WORDS[min(weight, 3)])] if weight else []


def meaning_score(cosines: Floats, shared: Floats) -> Floats:
    log_odds = _PER_COSINE * (cosines - _EVEN_COSINE) + _PER_SHARED * shared
    return np.asarray(_MOST_BY_MEANING / (1 + np.exp(-log_odds)))


def shared_words(sentences_by_word: Iterable[np.ndarray], counts: np.ndarray) -> Floats:
    """How much of a query each sentence has, from 0 to 1, for transcripts of so many sentences laid end to end.

    A word weighs by its rarity in the transcript. Half the weight is needed, since unrelated sentences share a few.
    """
    transcript_of = np.repeat(np.arange(len(counts)), counts)
    shared, totals = np.zeros(len(transcript_of)), np.full(len(counts), 1e-9)
    for sentences in sentences_by_word:
        rarity = np.log(1 + counts / np.maximum(np.bincount(transcript_of[sentences], minlength=len(counts)), 1))
        shared[sentences] += rarity[transcript_of[sentences]]
        totals += rarity
    return np.asarray(np.maximum(2 * shared / totals[transcript_of] - 1, 0))


class TranscriptSearch:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._lines = transcript, transcript.lines
        words = [(at, word) for at, line in enumerate(self._lines) for word in split_words(line.text)]
        self._line_of, self._words = [at for at, _ in words], [word for _, word in words]
        self._stems = list(map(stem, self._words))
        self._sentence_of = [number for number, lines in enumerate(transcript.sentences) for _ in lines]
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self._stems):
            self._places[word].append(place)

    def moments(self, query: Query, vector: Floats | None) -> list[Moment]:
        """Without the query's `vector`, only word for word."""
        exact = [moment for stems, score in phrases_of(query) for moment in self._phrase(stems, score)]
        exact += [moment for phrase in query.quoted for moment in self._misheard(split_words(phrase))]
        return nms(exact if vector is None else exact + self._by_meaning(query.question.wording, vector))

    def _by_meaning(self, query: str, vector: Floats) -> list[Moment]:
        shared = shared_words(
            map(self._sentences_with, content_stems(query)), np.array([len(self._transcript.vectors)])
        )
        scores = meaning_score(self._transcript.vectors @ vector, shared)
        best = (at for at in np.argsort(-scores, kind="stable")[:_MOMENTS] if scores[at] >= _WEAKEST)
        return [self._moment(self._transcript.sentences[at], round(float(scores[at]), 6)) for at in best]

    def _sentences_with(self, word: str) -> np.ndarray:
        return np.fromiter({self._sentence_of[self._line_of[place]] for place in self._places.get(word, ())}, int)

    def _phrase(self, stems: list[str], score: float) -> Iterator[Moment]:
        for place in self._places.get(stems[0], ()):
            if self._stems[place : place + len(stems)] == stems:
                yield self._moment(self._around(self._line_of[place], self._line_of[place + len(stems) - 1]), score)

    def _misheard(self, words: list[str]) -> Iterator[Moment]:
        """At least one word must be right."""
        anchors = (place - at for at, word in enumerate(words) for place in self._places.get(stem(word), ()))
        firsts = sorted({first + shift for first in anchors for shift in (-1, 0, 1) if first + shift >= 0})
        for run, wrong in near_runs(words, self._words, firsts):
            yield self._moment(self._around(self._line_of[run[0]], self._line_of[run[-1]]), round(MISHEARD - wrong, 6))

    def _around(self, first: int, last: int) -> range:
        sentences = self._transcript.sentences
        whole = range(sentences[self._sentence_of[first]].start, sentences[self._sentence_of[last]].stop)
        if self._span(whole).length <= _WHOLE_SECONDS:
            return whole
        lines = range(first, last + 1)
        if " " in self._lines[first].text:  # subtitles, each of which can be read alone
            return lines
        middle = self._span(lines).middle
        while lines != whole and self._span(lines).length < _AROUND_SECONDS:
            wider = (
                range(max(lines.start - 1, whole.start), lines.stop),
                range(lines.start, min(lines.stop + 1, whole.stop)),
            )
            lines = min((one for one in wider if one != lines), key=lambda one: abs(self._span(one).middle - middle))
        return lines

    def _span(self, lines: range) -> Span:
        return self._lines[lines[0]].span.hull(self._lines[lines[-1]].span)

    def _moment(self, lines: range, score: float) -> Moment:
        return Moment(self._span(lines), score, words=" ".join(self._lines[at].text for at in lines))
