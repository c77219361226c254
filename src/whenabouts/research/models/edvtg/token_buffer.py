"""A reply in the making. Tokens go through the language model only when a state is needed, and can be taken back."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import DynamicCache

from whenabouts.research.models.cpu_generation import kernels_for
from whenabouts.research.models.edvtg.language_model import LanguageModel


class TokenBuffer:
    def __init__(self, language: LanguageModel, prompt: Tensor) -> None:
        """prompt: (length, width) embeddings."""
        self._language, self._cache = language, DynamicCache()
        self._waiting, self._states = prompt, prompt[:0]

    def __len__(self) -> int:
        return len(self._states) + len(self._waiting)

    def write(self, ids: Sequence[int]) -> None:
        embeddings = self._language.embed(torch.tensor(ids, dtype=torch.long, device=self._waiting.device))
        self._waiting = torch.cat([self._waiting, embeddings])

    def rewind(self, length: int) -> None:
        self._waiting = self._waiting[: max(length - len(self._states), 0)]
        if length < len(self._states):
            self._cache.crop(length - len(self._states))
            self._states = self._states[:length]

    @property
    def states(self) -> Tensor:
        """(length, width). Row `i` predicts token `i + 1`."""
        if len(self._waiting):
            with kernels_for(len(self._waiting)):
                self._states = torch.cat([self._states, self._language(self._waiting[None], cache=self._cache)[0]])
            self._waiting = self._waiting[:0]
        return self._states
