"""Times Whisper's tokens by where its alignment heads attend.

transformers can do that too, but only with unfused attention throughout, whose maps take gigabytes.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from whenabouts.core.types import Floats, Line, Span
from whenabouts.speech.pauses import Window
from whenabouts.speech.voice import HOP, SAMPLE_RATE

_SMOOTHING = 7  # hops
_STEP = HOP / SAMPLE_RATE
_PAUSE_SECONDS = 0.15


class WordTimer:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._decoder, self._tokenizer, config = model.model.decoder, tokenizer, model.config
        upper = range(config.decoder_layers // 2, config.decoder_layers)
        every_upper_head = [(layer, head) for layer in upper for head in range(config.decoder_attention_heads)]
        self._heads = getattr(model.generation_config, "alignment_heads", None) or every_upper_head

    def words(self, window: Window, heard: Tensor, prompt: list[int], tokens: list[int]) -> Iterator[Line]:
        """`heard` is the window's encoding."""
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
        decoder, queries = self._decoder, dict[int, Tensor]()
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


def token_edges(attention: Floats) -> NDArray[np.int64]:
    """(tokens + 1,) the hop at which each token begins. attention: (heads, tokens, hops).

    The tokens share out the hops in order, so that they collect the most attention.
    """
    scaled = (attention - attention.mean(axis=1, keepdims=True)) / (attention.std(axis=1, keepdims=True) + 1e-9)
    padded = np.pad(scaled, ((0, 0), (0, 0), (_SMOOTHING // 2,) * 2), mode="edge")
    fit = np.median(np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING, axis=2), axis=3).mean(axis=0)
    totals = np.pad(fit.cumsum(axis=1), ((0, 0), (1, 0)))

    best, gains = totals[0], []  # the most that the tokens so far can collect, ending at each hop
    for own in totals[1:]:
        gains.append(best - own)
        best = np.maximum.accumulate(gains[-1]) + own
    edges = [fit.shape[1]]
    for gain in reversed(gains):
        edges.append(int(gain[: edges[-1] + 1].argmax()))
    return np.array([0, *reversed(edges)])


def sounded_span(window: Window, first: int, stop: int) -> Span:
    """A word is given the pause beside it, and at times a scrap of the next word. This keeps its longest sound."""
    first = min(first, len(window.times) - 1)
    times = window.times[first:stop][window.is_loud[first:stop]]
    if not len(times):
        return Span(round(float(window.times[first]), 2), round(float(window.times[first]) + _STEP, 2))
    longest = max(np.split(times, np.flatnonzero(np.diff(times) > _PAUSE_SECONDS) + 1), key=len)
    return Span(round(float(longest[0]), 2), round(float(longest[-1]) + _STEP, 2))
