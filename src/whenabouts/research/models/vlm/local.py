"""Runs a model with transformers. A clip's frames are encoded once, however many prompts follow them."""

import threading
from dataclasses import dataclass
from typing import Any

import torch
from cachetools import LRUCache, cached
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText, DynamicCache

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Clip
from whenabouts.research.models.cpu_generation import cache_argument, kernels_for, load_for_generation
from whenabouts.research.models.pretrained import load_config
from whenabouts.research.models.vlm import TEMPERATURE, YES_OR_NO
from whenabouts.research.models.vlm.chat import Chat

_CLIPS = 4
_SAMPLED_FROM = 40  # the likeliest tokens


@dataclass
class _CachedPrefix:
    """What the model has read so far. The next prompt keeps as much of it as it shares."""

    opening: list[int]
    ids: list[int]
    cache: Any
    rope_deltas: Any = None  # Qwen-VL keeps the pictures' effect on positions in the model itself


class LocalModel:
    concurrency = 1

    def __init__(self, name: str) -> None:
        self.name, config = name, load_config(name)
        self._chat = Chat(name, config)
        kind = AutoModelForImageTextToText if hasattr(config, "vision_config") else AutoModelForCausalLM
        self._model, self._compute = load_for_generation(kind, name, config)
        self._cache_argument = cache_argument(self._model)
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._chat.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._prefix_of = cached(LRUCache(_CLIPS), key=lambda clip: clip if clip.frames else None)(self._encode_clip)
        self._lock = threading.Lock()

    @torch.inference_mode()
    def ask(self, clip: Clip, prompt: str, max_tokens: int, opening: str = "", seed: int | None = None) -> str:
        rng = None if seed is None else torch.Generator().manual_seed(seed)
        generated: list[int] = []
        with self._lock:
            prefix, logits = self._read(clip, prompt, opening)
            while (token := _choose(logits, rng)) not in self._ends:
                generated.append(token)
                if len(generated) == max_tokens:
                    break
                logits = self._feed(prefix, [token])
        return str(opening + self._chat.tokenizer.decode(generated, skip_special_tokens=True)).strip()

    @torch.inference_mode()
    def agree(self, clip: Clip, question: str) -> float | None:
        with self._lock:
            _, logits = self._read(clip, YES_OR_NO.format(question=question), "")
        yes, no = (logits[self._chat.first_tokens(word)].logsumexp(0) for word in ("yes", "no"))
        return float((yes - no).sigmoid())

    def _read(self, clip: Clip, prompt: str, reply: str) -> tuple[_CachedPrefix, Tensor]:
        prefix = self._prefix_of(clip)
        ids = prefix.opening + self._chat.rest(clip, prompt, reply)
        pairs = enumerate(zip(prefix.ids, ids[:-1], strict=False))
        shared = next((at for at, (old, new) in pairs if old != new), min(len(prefix.ids), len(ids) - 1))
        if surplus := len(prefix.ids) - shared:
            prefix.cache.crop(-surplus)
            del prefix.ids[shared:]
        return prefix, self._feed(prefix, ids[shared:])

    def _encode_clip(self, clip: Clip) -> _CachedPrefix:
        ids, pictures = self._chat.opening(clip)
        prefix = _CachedPrefix(ids, [], DynamicCache(config=self._model.config))
        self._feed(prefix, ids, **pictures)
        return prefix

    def _feed(self, prefix: _CachedPrefix, ids: list[int], **pictures: Tensor) -> Tensor:
        """The logits of the next token."""
        device, inner = self._compute.device, self._model.base_model
        inner.rope_deltas = prefix.rope_deltas
        given = {name: one.to(device) for name, one in pictures.items()} | {self._cache_argument: prefix.cache}
        try:
            with kernels_for(len(ids)):
                output = self._model(torch.tensor([ids], device=device), use_cache=True, logits_to_keep=1, **given)
        except torch.OutOfMemoryError as error:
            raise ModelError(f"{self.name} does not fit the GPU; name a smaller model, or a served one") from error
        prefix.ids += ids
        prefix.rope_deltas = inner.rope_deltas
        logits: Tensor = output.logits[0, -1].float().cpu()
        return logits


def _choose(logits: Tensor, rng: torch.Generator | None) -> int:
    if rng is None:
        return int(logits.argmax())
    best, tokens = logits.topk(_SAMPLED_FROM)
    return int(tokens[torch.multinomial((best / TEMPERATURE).softmax(0), 1, generator=rng)])
