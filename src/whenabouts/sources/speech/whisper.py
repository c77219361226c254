"""Transcribes windows of voice with faster-whisper, and listens again where it wrote too little or too much."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from whenabouts.core.errors import InputError
from whenabouts.core.types import Line
from whenabouts.sources.speech.pauses import Window
from whenabouts.sources.speech.voice import HOP, SAMPLE_RATE
from whenabouts.sources.speech.whisper_runtime import open_whisper

_MOST_COMPRESSION = 2.4  # text that shrinks more may be a loop of the decoder's
_TEMPERATURES = (0.0, 0.2, 0.4)  # for a loop too short to halve; higher ones would garble a true refrain
_LEAST_LEFT_HOPS = 50  # of voice after the last word, for a window's rest to be decoded again
_FEWEST_TOKENS_PER_HOP = 2.2 * HOP / SAMPLE_RATE  # slow speech has three a second
_LEAST_HALVED_HOPS, _WORTH_HALVING = 125, 1.3
_WHISPER_CODES = {"fil": "tl", "jv": "jw"}
_CLAUSE_ENDS = tuple("。、\uff0c\uff1f\uff01")


class _Word(NamedTuple):
    first: int  # in hops of its window
    stop: int
    text: str


class _Decoded(NamedTuple):
    words: list[_Word]
    tokens: int
    repeats: bool


class Whisper:
    def __init__(self, name: str, language: str | None) -> None:
        """`language` is a code. Without it, each window's is detected."""
        self._model = open_whisper(name)
        knows_several = self._model.model.is_multilingual
        self._detects = knows_several and not language
        # Where it detects, a language must still be named, or it would encode the window twice.
        self._language = _WHISPER_CODES.get(language, language) if language and knows_several else "en"
        if knows_several and self._model.hf_tokenizer.token_to_id(f"<|{self._language}|>") is None:
            raise InputError(f"{name} knows no language {language!r}")

    def transcribe(self, windows: Iterable[Window]) -> list[Line]:
        """A line for each word."""
        workers, running, words = self._model.model.num_workers, deque[Future[list[Line]]](), list[Line]()
        pool = ThreadPoolExecutor(workers)
        try:
            for window in windows:
                running.append(pool.submit(lambda one: list(self._words(one, self._decode(one))), window))
                if len(running) > 2 * workers:  # hours of sound are never held at once
                    words += running.popleft().result()
            words += [word for one in running for word in one.result()]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return sorted(words, key=lambda word: word.span.start)

    def _words(self, window: Window, decoded: _Decoded) -> Iterator[Line]:
        """What is said many times, Whisper may write only once, or without end. Then each half is decoded alone."""
        is_sparse = decoded.tokens < _FEWEST_TOKENS_PER_HOP * window.is_loud.sum()
        if _can_be_halved(window) and (is_sparse or decoded.repeats):
            again = [(half, self._decode(half)) for half in window.halves()]
            if decoded.repeats or sum(own.tokens for _, own in again) > _WORTH_HALVING * decoded.tokens:
                for half, own in again:
                    yield from self._words(half, own)
                return
        for word in decoded.words:
            yield Line(window.sounded_span(word.first, word.stop), word.text)

    def _decode(self, window: Window) -> _Decoded:
        segments, _ = self._model.transcribe(
            window.samples,
            language=self._language,
            multilingual=self._detects,
            beam_size=1,
            best_of=1,
            temperature=0 if _can_be_halved(window) else _TEMPERATURES,
            compression_ratio_threshold=_MOST_COMPRESSION,
            log_prob_threshold=None,
            no_speech_threshold=None,  # the voice detector has judged that
            condition_on_previous_text=False,
            without_timestamps=True,  # so it goes on after the last word, wherever it stopped
            word_timestamps=True,
        )
        pieces, tokens, repeats = list[_Word](), 0, False
        for segment in segments:
            pieces += [_Word(_hops(one.start), _hops(one.end), one.word) for one in segment.words]
            tokens, repeats = tokens + len(segment.tokens), repeats or segment.compression_ratio > _MOST_COMPRESSION
            if window.is_loud[_hops(segment.end) :].sum() < _LEAST_LEFT_HOPS:  # it would make up words for silence
                break
        return _Decoded(_whole_words(pieces), tokens, repeats)


def _can_be_halved(window: Window) -> bool:
    return bool(window.is_loud.sum() >= _LEAST_HALVED_HOPS)


def _whole_words(pieces: Sequence[_Word]) -> list[_Word]:
    """A word begins with a space. In a script that has none, a clause stands for one."""
    words = list[_Word]()
    for piece in pieces:
        if not words or piece.text.startswith(" ") or words[-1].text.endswith(_CLAUSE_ENDS):
            words.append(piece)
        else:
            words[-1] = _Word(words[-1].first, piece.stop, words[-1].text + piece.text)
    return [word._replace(text=word.text.strip()) for word in words if word.text.strip()]


def _hops(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE / HOP)
