"""Bounds each transcript's best score from the catalog: phrases by FTS5, and meaning by sketches of the sentences."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.sentence_model import load_sentence_model
from whenabouts.query.parsing import Query
from whenabouts.query.words import content_stems, stems_of
from whenabouts.sources.bounds import Bounds
from whenabouts.sources.sketch import SignProducts, sketch_of
from whenabouts.sources.speech.misheard import LEAST_WORDS
from whenabouts.sources.speech.transcript_search import MISHEARD, meaning_score, phrases_of, shared_words
from whenabouts.sources.speech.transcripts import Transcripts
from whenabouts.store.catalog import Catalog, Row, Table

_SKETCH_ERROR = 0.1  # of a cosine: about two and a half standard deviations, with the default sentence model
_ROUNDING = 1e-6  # of a moment's score


class TranscriptSummary(NamedTuple):
    sentence_model: str
    scales: bytes  # float32, for each sentence
    bits: bytes  # the sketch of each sentence
    terms: bytes  # uint32: the hashes of each sentence's content words
    term_sentences: bytes  # uint32: the sentence that each of those is in


TABLE = Table("transcripts", TranscriptSummary._fields, has_words=True)


class _Sentences:
    """Those of several transcripts with one sentence model, laid end to end."""

    def __init__(self, summaries: Mapping[str, TranscriptSummary]) -> None:
        _, scales, bits, terms, term_sentences = zip(*summaries.values(), strict=True)
        self.places = {name: at for at, name in enumerate(summaries)}
        self._counts, term_counts = (np.array(list(map(len, one))) // 4 for one in (scales, terms))
        self.edges = np.append(0, np.cumsum(self._counts))
        self._scales, self._terms = np.frombuffer(b"".join(scales), "<f4"), np.frombuffer(b"".join(terms), "<u4")
        self._bits = np.frombuffer(b"".join(bits), np.uint8).reshape(len(self._scales), -1)
        firsts = self.edges[:-1].astype("<u4").repeat(term_counts)
        self._term_sentences = np.frombuffer(b"".join(term_sentences), "<u4") + firsts

    def shared(self, query: Query) -> Floats:
        found = (self._term_sentences[self._terms == _hash(stem)] for stem in content_stems(query.question.wording))
        return shared_words(found, self._counts)

    def estimates(self, vector: Floats, shared: Floats) -> Floats:
        """(transcripts,) the best score by meaning."""
        cosines = SignProducts(vector[None])(self._bits)[0] * self._scales + _SKETCH_ERROR
        return np.asarray(np.maximum.reduceat(meaning_score(cosines, shared.astype(np.float32)), self.edges[:-1]))


class TranscriptIndex:
    """It serves for as long as the files have these stamps."""

    def __init__(self, stamps: Mapping[str, str], transcripts: Transcripts, catalog: Catalog) -> None:
        self.stamps, self._transcripts, self._catalog = stamps, transcripts, catalog
        self._rows = catalog.rows(TABLE, stamps, self._summarise)

    @cached_property
    def _sentences(self) -> dict[str, _Sentences]:
        """By sentence model. Only a search needs this copy of the rows."""
        by_model: defaultdict[str, dict[str, TranscriptSummary]] = defaultdict(dict)
        for name, row in self._rows.items():
            if (summary := TranscriptSummary(*row)).scales:
                by_model[summary.sentence_model][name] = summary
        return {model: _Sentences(summaries) for model, summaries in by_model.items()}

    def bounds(self, query: Query, names: Sequence[str]) -> Bounds:
        by_phrase, by_meaning, searched = self._phrase_scores(query), dict[str, float](), []
        if query.quoted:
            by_phrase = dict.fromkeys(self._with_all_but_a_word(query), MISHEARD) | by_phrase
            scores = np.array([by_phrase.get(name, 0.0) for name in names])
            return Bounds(scores, lambda at: float(scores[at]))
        for model, sentences in self._sentences.items():
            (vector,), shared = (
                load_sentence_model(model).encode_text([query.question.wording]),
                sentences.shared(query),
            )
            by_meaning.update(zip(sentences.places, sentences.estimates(vector, shared).tolist(), strict=True))
            searched.append((sentences, vector, shared))

        def upper_bound(at: int) -> float:
            name = names[at]
            sentences, vector, shared = next(one for one in searched if name in one[0].places)
            first, stop = sentences.edges[sentences.places[name] :][:2]
            if (vectors := self._transcripts.vectors(name)) is None or vectors.shape != (stop - first, len(vector)):
                return 1  # it has just been replaced
            best = float(meaning_score(vectors @ vector, shared[first:stop]).max())
            return max(best + _ROUNDING, by_phrase.get(name, 0))

        estimates = [max(by_meaning[name], by_phrase.get(name, 0)) if name in by_meaning else 0.0 for name in names]
        return Bounds(np.array(estimates), upper_bound)

    def _phrase_scores(self, query: Query) -> dict[str, float]:
        return {
            name: score
            for stems, score in (phrases_of(query) if self._sentences else ())
            for name in self._catalog.files_with_words(TABLE, f'"{" ".join(stems)}"', self.stamps, self._summarise)
        }

    def _with_all_but_a_word(self, query: Query) -> Iterator[str]:
        for stems, _ in phrases_of(query) if self._sentences else ():
            if len(stems) >= LEAST_WORDS:
                parts = (" ".join(f'"{one}"' for one in part) for part in combinations(stems, len(stems) - 1))
                wanted = " OR ".join(f"NEAR({part}, {len(stems)})" for part in parts)
                yield from self._catalog.files_with_words(TABLE, wanted, self.stamps, self._summarise)

    def _summarise(self, name: str) -> Row | None:
        if not (transcript := self._transcripts.read(name)):
            return None
        bits, scales = sketch_of(transcript.vectors)
        texts = transcript.sentence_texts()
        terms = [(_hash(stem), at) for at, text in enumerate(texts) for stem in content_stems(text)]
        arrays = scales.astype("<f4"), bits, *np.array(terms, "<u4").reshape(-1, 2).T
        return transcript.sentence_model, *(one.tobytes() for one in arrays), " ".join(stems_of(" ".join(texts)))


def _hash(stem: str) -> int:
    return zlib.crc32(stem.encode())
