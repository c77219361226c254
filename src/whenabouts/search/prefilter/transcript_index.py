"""Estimates each transcript's best score from the catalog: words by FTS5, and meaning by sketches of the sentences."""

from collections.abc import Callable, Sequence

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.language.query import Query
from whenabouts.language.words import content_stems, stems_of
from whenabouts.library.catalog import Catalog, Row
from whenabouts.library.transcript_file import Transcript
from whenabouts.search.prefilter.sketch import SignProducts, sketch_of
from whenabouts.search.transcript_search import meaning_score, phrases_of

_SKETCH_ERROR = 0.04  # of a cosine: about one standard deviation, with the default sentence model
_SENTENCE_WORDS = 20  # words this near are taken to share a sentence


class TranscriptIndex:
    def __init__(
        self, files: Sequence[tuple[str, str] | None], read: Callable[[str], Transcript | None], catalog: Catalog
    ) -> None:
        """`files` has the name and the stamp of each video's transcript, if it has one."""
        self._names = [file[0] if file else "" for file in files]
        self._stamps, self._read, self._catalog = dict(filter(None, files)), read, catalog
        self._rows = catalog.rows("transcripts", self._stamps, self._row)

    def estimates(self, query: Query, encode: Callable[[str, str], Floats]) -> Floats:
        """`encode` takes a sentence model's name and a sentence."""
        if not self._rows:
            return np.zeros(len(self._names))
        cosines: dict[str, float] = {}
        for model in {model for model, scales, _ in self._rows.values() if scales}:
            cosines |= self._best_cosines(model, encode(model, query.text))
        words = " ".join(f'"{stem}"' for stem in sorted(content_stems(query.text)))
        shared = self._having(f"NEAR({words}, {_SENTENCE_WORDS})") if words else np.zeros(len(self._names))
        scores = meaning_score(np.array([cosines.get(name, -np.inf) for name in self._names]) + _SKETCH_ERROR, shared)
        for stems, score in phrases_of(query):
            scores = np.maximum(scores, score * self._having(f'"{" ".join(stems)}"'))
        return scores

    def _best_cosines(self, model: str, vector: Floats) -> dict[str, float]:
        rows = {name: (scales, bits) for name, (own, scales, bits) in self._rows.items() if own == model and scales}
        scales, bits = (b"".join(column) for column in zip(*rows.values(), strict=True))
        counts = np.array([len(own) // 4 for own, _ in rows.values()])
        products = SignProducts(vector[None])(np.frombuffer(bits, np.uint8).reshape(counts.sum(), -1))[0]
        best = np.maximum.reduceat(products * np.frombuffer(scales, "<f4"), np.cumsum(counts) - counts)
        return dict(zip(rows, best.tolist(), strict=True))

    def _having(self, expression: str) -> Floats:
        found = self._catalog.files_with_words(expression, self._stamps, self._row)
        return np.array([name in found for name in self._names], dtype=float)

    def _row(self, name: str) -> Row | None:
        if not (transcript := self._read(name)):
            return None
        bits, scales = sketch_of(transcript.vectors)
        stems = " ".join(stems_of(" ".join(line.text for line in transcript.lines)))
        return transcript.sentence_model, scales.astype("<f4").tobytes(), bits.tobytes(), stems
