"""Transcribes with Whisper, several windows at once, and times every word."""

import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from whenabouts.core.errors import InputError, ModelError
from whenabouts.core.types import Line
from whenabouts.encoders.cpu_generation import load_for_generation
from whenabouts.encoders.pretrained import load_config, load_tokenizer
from whenabouts.media.mixing import read_sound
from whenabouts.speech.pauses import SAMPLE_RATE, Window, windows
from whenabouts.speech.word_times import sounded_span, token_edges

_BATCH = 8
_MOST_TOKENS = 200
# Whisper's authors' limits. Past them it is writing to music or noise, or is caught in a loop.
_NO_SPEECH, _LOWEST_LOG_PROBABILITY, _COMPRESSION = 0.6, -1.0, 2.4


class Whisper:
    def __init__(self, name: str, language: str | None) -> None:
        config = load_config(name)
        if config.model_type != "whisper":
            raise ModelError(f"{name} is a {config.model_type} model, not Whisper")
        self._tokenizer, self._mel = load_tokenizer(name), WhisperFeatureExtractor(config.num_mel_bins)
        model, self._compute = load_for_generation(WhisperForConditionalGeneration, name, config)
        self._model, self._rules = model, model.generation_config
        self._languages: list[int] = list((getattr(self._rules, "lang_to_id", None) or {}).values())
        if language and self._languages:
            from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

            code = TO_LANGUAGE_CODE.get(language.lower(), re.split("[-_]", language.lower())[0])
            if f"<|{code}|>" not in self._rules.lang_to_id:
                raise InputError(f"{name} knows no language {language!r}; give a code such as en or de")
            self._languages = [self._rules.lang_to_id[f"<|{code}|>"]]
        self._tokenizer.clean_up_tokenization_spaces = False  # or it warns that it ignores that
        self._end: int = self._tokenizer.eos_token_id
        upper = range(config.decoder_layers // 2, config.decoder_layers)
        every_upper_head = [(layer, head) for layer in upper for head in range(config.decoder_attention_heads)]
        self._heads = getattr(self._rules, "alignment_heads", None) or every_upper_head

    def transcribe(self, path: Path, on_progress: Callable[[float], None]) -> list[Line]:
        """A line for each word."""
        pending, words = windows(read_sound(path, SAMPLE_RATE, channels=1)), []
        while batch := list(islice(pending, _BATCH)):
            words += self._transcribe(batch)
            on_progress(float(batch[-1].times[-1]))
        return words

    @torch.inference_mode()
    def _transcribe(self, batch: Sequence[Window]) -> list[Line]:
        mel = self._mel([one.samples for one in batch], sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        mel = mel.to(self._compute.device, self._compute.dtype)
        heard = torch.cat([self._model.model.encoder(one[None]).last_hidden_state for one in mel])
        prompts, silence = self._prompts(heard)
        words: list[Line] = []
        for at, (tokens, log_probability) in enumerate(self._decode(heard, prompts)):
            text = self._tokenizer.decode(tokens).encode()
            is_noise = silence[at] > _NO_SPEECH and log_probability < _LOWEST_LOG_PROBABILITY
            if tokens and not is_noise and len(text) < _COMPRESSION * len(zlib.compress(text)):
                words += self._timed(batch[at], heard[at], prompts[at].tolist(), tokens)
        return words

    def _prompts(self, heard: Tensor) -> tuple[Tensor, list[float]]:
        """With the chance that each window has no speech."""
        start = torch.full((len(heard), 1), self._rules.decoder_start_token_id, device=heard.device)
        logits = self._model(encoder_outputs=(heard,), decoder_input_ids=start, use_cache=False).logits[:, 0].float()
        untimed = self._rules.no_timestamps_token_id
        middle = []
        if self._languages:
            languages = torch.tensor(self._languages, device=heard.device)
            middle = [languages[logits[:, languages].argmax(dim=1)][:, None]]
            middle.append(torch.full_like(start, self._rules.task_to_id["transcribe"]))
        prompts = torch.cat([start, *middle, torch.full_like(start, untimed)], dim=1)
        return prompts, logits.softmax(dim=1)[:, untimed - 1].tolist()  # the token before it means "no speech"

    def _decode(self, heard: Tensor, prompts: Tensor) -> Iterator[tuple[list[int], float]]:
        """Greedily. Gives each window's tokens, and their mean log probability."""
        said, log_probs, cache, given = list[Tensor](), list[Tensor](), dict[str, Any](), prompts
        ended = torch.zeros(len(heard), dtype=torch.bool, device=heard.device)
        while len(said) < _MOST_TOKENS and not ended.all():
            output = self._model(encoder_outputs=(heard,), decoder_input_ids=given, use_cache=True, **cache)
            logits, cache = output.logits[:, -1, : self._end + 1].float(), _cache_of(output)
            logits[:, [token for token in self._rules.suppress_tokens or () if token < self._end]] = -torch.inf
            log_prob, tokens = logits.log_softmax(dim=1).max(dim=1)
            said.append(tokens.masked_fill(ended, self._end))
            log_probs.append(log_prob.masked_fill(ended, torch.nan))
            ended, given = ended | (tokens == self._end), said[-1][:, None]
        for row, mean in zip(torch.stack(said, 1).tolist(), torch.stack(log_probs).nanmean(0).tolist(), strict=True):
            yield [token for token in row if token != self._end], mean

    def _timed(self, window: Window, heard: Tensor, prompt: list[int], tokens: list[int]) -> Iterator[Line]:
        # The state before a token is the one that listens for it. The last one listens for the end.
        attention = self._attention(heard, prompt + tokens)[:, len(prompt) - 1 :, : len(window.times)]
        edges = token_edges(attention.softmax(dim=-1).cpu().numpy())
        firsts = [at for at in range(len(tokens)) if not at or self._begins_word(tokens[:at], tokens[at])]
        for first, stop in pairwise([*firsts, len(tokens)]):
            if text := self._tokenizer.decode(tokens[first:stop]).strip():
                last = max(
                    (at for at in range(first, stop) if re.search(r"[\w\ufffd]", self._text(tokens[at]))), default=first
                )
                yield Line(sounded_span(window, edges[first], edges[last + 1]), text)

    def _begins_word(self, before: list[int], token: int) -> bool:
        """Where words have no spaces, a clause stands for one."""
        return self._text(token).startswith(" ") or self._tokenizer.decode(before[-3:]).endswith(
            tuple("。、\uff0c\uff1f\uff01")
        )

    def _text(self, token: int) -> str:
        return str(self._tokenizer.decode([token]))

    def _attention(self, heard: Tensor, tokens: list[int]) -> Tensor:
        """(heads, tokens, hops), before the softmax. Fused attention keeps none, so it is made from its inputs."""
        decoder, queries = self._model.model.decoder, dict[int, Tensor]()
        layers = {layer: decoder.layers[layer].encoder_attn for layer, _ in self._heads}
        hooks = [
            one.q_proj.register_forward_hook(lambda _, __, output, layer=layer: queries.update({layer: output[0]}))
            for layer, one in layers.items()
        ]
        try:
            decoder(torch.tensor([tokens], device=heard.device), encoder_hidden_states=heard[None], use_cache=False)
        finally:
            for hook in hooks:
                hook.remove()
        keys, size = {layer: one.k_proj(heard) for layer, one in layers.items()}, next(iter(layers.values())).head_dim
        parts = [(layer, slice(head * size, (head + 1) * size)) for layer, head in self._heads]
        products = torch.stack([queries[at][:, own].float() @ keys[at][:, own].float().T for at, own in parts])
        return products / math.sqrt(size)


def _cache_of(output: Any) -> dict[str, Any]:
    name = "cache" if "cache" in output else "past_key_values"  # its newer and older name
    return {name: output[name]}
