"""Bounds each transcript's best score from the catalog: phrases by FTS5, and meaning by sketches of the sentences."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.language.query import Query
from whenabouts.language.words import content_stems, stems_of
from whenabouts.library.catalog import Catalog, Row
from whenabouts.library.library import IndexedVideo
from whenabouts.library.transcripts import Transcripts
from whenabouts.search.evidence import Bounds
from whenabouts.search.prefilter.sketch import SignProducts, sketch_of
from whenabouts.search.transcript_search import meaning_score, phrases_of, shared_words

_SKETCH_ERROR = 0.1  # of a cosine: about two and a half standard deviations, with the default sentence model
_ROUNDING = 1e-6  # of a moment's score


class TranscriptSummary(NamedTuple):
    sentence_model: str
    scales: bytes  # float32, for each sentence
    bits: bytes  # the sketch of each sentence
    terms: bytes  # uint32: the hashes of each sentence's content words
    term_sentences: bytes  # uint32: the sentence that each of those is in


class TranscriptIndex:
    def __init__(self, videos: Sequence[IndexedVideo], transcripts: Transcripts, catalog: Catalog) -> None:
        files = transcripts.stamps(videos)
        self._names, self._stamps = [file[0] if file else "" for file in files], dict(filter(None, files))
        self._transcripts, self._catalog = transcripts, catalog
        rows = catalog.rows("transcripts", self._stamps, self._summarise)
        self._summaries = {name: one for name, row in rows.items() if (one := TranscriptSummary(*row)).scales}

    def bounds(self, query: Query) -> Bounds:
        models = {one.sentence_model for one in self._summaries.values()}
        vectors = {model: self._transcripts.load_encoder(model).encode_text([query.text])[0] for model in models}
        by_phrase, by_meaning, shared = self._phrase_scores(query), dict[str, float](), dict[str, Floats]()
        for model, vector in vectors.items():
            some = {name: one for name, one in self._summaries.items() if one.sentence_model == model}
            scores, shares = _estimate(list(some.values()), query, vector)
            by_meaning.update(zip(some, scores.tolist(), strict=True))
            shared.update(zip(some, shares, strict=True))

        def upper_bound(at: int) -> float:
            sentences = self._transcripts.vectors(name := self._names[at])
            if sentences is None or len(sentences) != len(shared[name]):  # it has just been replaced
                return 1
            cosines = sentences @ vectors[self._summaries[name].sentence_model]
            return max(float(meaning_score(cosines, shared[name]).max()) + _ROUNDING, by_phrase.get(name, 0))

        estimates = [max(by_meaning.get(name, 0), by_phrase.get(name, 0)) for name in self._names]
        return Bounds(np.array(estimates), upper_bound)

    def _phrase_scores(self, query: Query) -> dict[str, float]:
        return {
            name: score
            for stems, score in (phrases_of(query) if self._summaries else ())
            for name in self._catalog.files_with_words(f'"{" ".join(stems)}"', self._stamps, self._summarise)
        }

    def _summarise(self, name: str) -> Row | None:
        if not (transcript := self._transcripts.read(name)):
            return None
        bits, scales = sketch_of(transcript.vectors)
        texts = [" ".join(transcript.lines[at].text for at in lines) for lines in transcript.sentences]
        terms = [(_hash(stem), at) for at, text in enumerate(texts) for stem in content_stems(text)]
        arrays = scales.astype("<f4"), bits, *np.array(terms, "<u4").reshape(-1, 2).T
        return transcript.sentence_model, *(one.tobytes() for one in arrays), " ".join(stems_of(" ".join(texts)))


def _estimate(summaries: Sequence[TranscriptSummary], query: Query, vector: Floats) -> tuple[Floats, list[Floats]]:
    """Each transcript's best score by meaning, and how much of the query each of its sentences shares."""
    scales, bits, terms, sentences = (b"".join(column) for column in list(zip(*summaries, strict=True))[1:])
    counts = np.array([len(one.scales) // 4 for one in summaries])
    firsts, term_stops = np.cumsum(counts) - counts, np.cumsum([len(one.terms) // 4 for one in summaries])

    def sentences_with(stem: str) -> np.ndarray:
        places = np.flatnonzero(np.frombuffer(terms, "<u4") == _hash(stem))
        return np.asarray(np.frombuffer(sentences, "<u4")[places] + firsts[term_stops.searchsorted(places, "right")])

    shared = shared_words(map(sentences_with, content_stems(query.text)), counts)
    products = SignProducts(vector[None])(np.frombuffer(bits, np.uint8).reshape(counts.sum(), -1))[0]
    scores = meaning_score(products * np.frombuffer(scales, "<f4") + _SKETCH_ERROR, shared)
    return np.maximum.reduceat(scores, firsts), np.split(shared, firsts[1:])


def _hash(stem: str) -> int:
    return zlib.crc32(stem.encode())
