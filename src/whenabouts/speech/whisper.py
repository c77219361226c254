"""Transcribes with transformers' long-form Whisper, several windows at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput

from whenabouts.core.errors import InputError, ModelError
from whenabouts.core.types import Line
from whenabouts.encoders.cpu_generation import load_for_generation
from whenabouts.encoders.pretrained import load_config, load_tokenizer, quietly
from whenabouts.speech.pauses import Window
from whenabouts.speech.voice import HOP, SAMPLE_RATE
from whenabouts.speech.word_times import WordTimer

_BATCH, _SMALL_MODELS_BATCH, _SMALL_WIDTH = 8, 16, 512  # windows; the large model keeps 0.5 GB for each
# What repeats itself this much is decoded again, and kept in the end. Higher temperatures would garble a true refrain.
_COMPRESSION, _TEMPERATURES = 2.4, (0.0, 0.2, 0.4)
_LEAST_LEFT_HOPS = 50  # of voice after the last segment, for a window's rest to be decoded again
_FEWEST_TOKENS_PER_HOP = 2.2 * HOP / SAMPLE_RATE  # slow speech has three a second
_LEAST_HALVED_HOPS, _WORTH_HALVING = 125, 1.3
_WHISPER_CODES = {"fil": "tl", "jv": "jw"}


class _Segment(NamedTuple):
    first: int  # in hops
    stop: int
    tokens: list[int]


def _count_tokens(segments: Sequence[_Segment]) -> int:
    return sum(len(one.tokens) for one in segments)


class Whisper:
    def __init__(self, name: str, language: str | None) -> None:
        """`language` is a code. Without it, each window's is detected."""
        config = load_config(name)
        if config.model_type != "whisper":
            raise ModelError(f"{name} is a {config.model_type} model, not Whisper")
        self._tokenizer, self._mel = load_tokenizer(name), WhisperFeatureExtractor(config.num_mel_bins)
        self._tokenizer.clean_up_tokenization_spaces = False  # or it warns that it ignores that
        self._model, self._compute = load_for_generation(WhisperForConditionalGeneration, name, config)
        self._rules, self._timer = self._model.generation_config, WordTimer(self._model, self._tokenizer)
        self._languages: dict[str, int] = getattr(self._rules, "lang_to_id", None) or {}
        self._language = language and f"<|{_WHISPER_CODES.get(language, language)}|>"
        if self._language and self._languages and self._language not in self._languages:
            raise InputError(f"{name} knows no language {language!r}")
        # Detecting the language, decoding and timing the words all need the same encoding.
        self._encoded: dict[bytes, Tensor] = {}
        self._encode_anew, self._model.model.encoder.forward = self._model.model.encoder.forward, self._encode

    def transcribe(self, windows: Iterable[Window]) -> list[Line]:
        """A line for each word."""
        pending, words = iter(windows), list[Line]()
        size = _SMALL_MODELS_BATCH if self._model.config.d_model <= _SMALL_WIDTH else _BATCH
        while batch := list(islice(pending, size)):
            with torch.inference_mode(), quietly(), torch.random.fork_rng([]):
                torch.manual_seed(0)
                words += self._batch(batch)
            self._encoded.clear()
        return sorted(words, key=lambda word: word.span.start)

    def _batch(self, batch: Sequence[Window]) -> Iterator[Line]:
        languages = [self._language_of(one) for one in batch]
        for decoded in zip(batch, languages, self._decode(batch, languages), strict=True):
            yield from self._words(*decoded)

    def _words(self, window: Window, language: str, segments: list[_Segment]) -> Iterator[Line]:
        """Whisper may end a window early, or write once what is said many times. Then more is decoded."""
        stop = segments[-1].stop if segments else 0
        if stop and window.is_loud[stop:].sum() >= _LEAST_LEFT_HOPS:
            (rest,) = self._decode([window.part(stop)], [language])
            yield from self._words(window.part(stop), language, rest)
            window = window.part(0, stop)
        written, loud = _count_tokens(segments), window.is_loud.sum()
        if loud >= _LEAST_HALVED_HOPS and written < _FEWEST_TOKENS_PER_HOP * loud:
            halves = window.halves()
            again = list(self._decode(halves, [language] * 2))
            if sum(map(_count_tokens, again)) > _WORTH_HALVING * written:
                for half, own in zip(halves, again, strict=True):
                    yield from self._words(half, language, own)
                return
        if segments:
            yield from self._timed(window, language, segments)

    def _decode(self, batch: Sequence[Window], languages: Sequence[str]) -> Iterator[list[_Segment]]:
        output = self._model.generate(
            torch.cat([self._features(one) for one in batch]),
            return_timestamps=True,
            return_segments=True,
            temperature=_TEMPERATURES,
            compression_ratio_threshold=_COMPRESSION,
            num_beams=1,
            **({"language": list(languages), "task": "transcribe"} if self._languages else {}),
        )
        for window, found in zip(batch, output["segments"], strict=True):
            segments = [
                _Segment(
                    round(float(one["start"]) * SAMPLE_RATE / HOP),
                    round(float(one["end"]) * SAMPLE_RATE / HOP),
                    [token for token in one["tokens"].tolist() if token < self._tokenizer.eos_token_id],
                )
                for one in found
            ]
            yield [one for one in segments if one.tokens and window.is_loud[one.first :].any()]  # or it is padding

    def _timed(self, window: Window, language: str, segments: Sequence[_Segment], offset: int = 0) -> Iterator[Line]:
        """`offset` is the hop at which `window` begins, in the segments' time."""
        tokens, rules = [token for one in segments for token in one.tokens], self._rules
        task = [self._languages[language], rules.task_to_id["transcribe"]] if self._languages else []
        prompt = [rules.decoder_start_token_id, *task, rules.no_timestamps_token_id]
        if len(prompt) + len(tokens) > self._model.config.max_target_positions and len(segments) > 1:
            half = len(segments) // 2
            cut = min(max(segments[half].first - offset, 1), len(window.times) - 1)
            yield from self._timed(window.part(0, cut), language, segments[:half], offset)
            yield from self._timed(window.part(cut), language, segments[half:], offset + cut)
        else:
            heard = self._encode(self._features(window)).last_hidden_state[0]
            yield from self._timer.words(window, heard, prompt, tokens)

    def _language_of(self, window: Window) -> str:
        if self._language or not self._languages:
            return self._language or ""
        detected = int(self._model.detect_language(self._features(window)))
        return next(token for token, number in self._languages.items() if number == detected)

    def _features(self, window: Window) -> Tensor:
        mel: Tensor = self._mel(window.samples, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        return mel.to(self._compute.device, self._compute.dtype)

    def _encode(self, input_features: Tensor, **_: Any) -> Any:
        states = []
        for mel in input_features:
            if (key := mel.float().cpu().numpy().tobytes()) not in self._encoded:
                self._encoded[key] = self._encode_anew(mel[None]).last_hidden_state
            states.append(self._encoded[key])
        return BaseModelOutput(last_hidden_state=torch.cat(states))
