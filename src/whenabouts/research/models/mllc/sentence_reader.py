"""Turns a sentence into what the LSTM reads: word numbers, or a frozen encoder's states."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor

from whenabouts.core.errors import InputError
from whenabouts.core.types import Floats
from whenabouts.research.models.mllc.settings import TextSettings

UNKNOWN = 0

_COMMON_WORDS = 20_000  # of a GloVe file are kept too, so that a checkpoint needs no file to read new sentences
_REMEMBERED_BYTES = 1 << 28


def split(sentence: str) -> list[str]:
    return re.findall(r"[^\W_]+", sentence.lower())


def own_vocabulary(sentences: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(Counter(word for sentence in sentences for word in split(sentence))))


def read_glove(path: Path, wanted: Iterable[str]) -> dict[str, Floats]:
    """Those words and the file's first ones, which are its commonest. A title line of two numbers is passed over."""
    asked, vectors = set(wanted), dict[str, Floats]()
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                word, *rest = line.lower().split(maxsplit=1) or [""]
                is_wanted = word in asked or (len(vectors) < _COMMON_WORDS and split(word) == [word])
                if is_wanted and word not in vectors and (vectors or len("".join(rest).split()) > 1):
                    vectors[word] = _vector("".join(rest), next(iter(vectors.values()), None), f"{path}, line {number}")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; give GloVe's unzipped .txt file") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if asked.isdisjoint(vectors):
        raise InputError(f"{path} has no word of the labels; each line must be a word and its numbers")
    return vectors


def _vector(text: str, like: Floats | None, place: str) -> Floats:
    try:
        vector = np.array(text.split(), np.float32)
    except ValueError as error:
        raise InputError(f"{place}: expected a word and its numbers, with spaces between") from error
    if not np.isfinite(vector).all() or (like is not None and len(vector) != len(like)):
        raise InputError(f"{place}: expected as many finite numbers as the first word has")
    return vector


class Reader:
    def __init__(self, settings: TextSettings) -> None:
        self._settings = settings
        self._numbers = {word: number for number, word in enumerate(settings.words, UNKNOWN + 1)}
        self._states = cached(LRUCache(_REMEMBERED_BYTES, lambda states: states.nbytes), lock=Lock())(self._encode)

    def read(self, sentence: str) -> Tensor:
        """(words,) numbers, or (tokens, width) states."""
        if self._settings.encoder:
            return self._states(sentence)
        words = split(sentence)[: self._settings.max_words]
        return torch.tensor([self._numbers.get(word, UNKNOWN) for word in words] or [UNKNOWN])

    @torch.no_grad()
    def _encode(self, sentence: str) -> Tensor:
        tokenizer, model = self._encoder
        ids = tokenizer.encode(sentence, split_special_tokens=True)[: 2 * self._settings.max_words]
        states: Tensor = model(torch.tensor([ids or [0]])).last_hidden_state[0]
        return states

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        from transformers import AutoModelForTextEncoding

        from whenabouts.research.models.pretrained import load_config, load_model, load_tokenizer

        name = str(self._settings.encoder)
        model = load_model(AutoModelForTextEncoding, name, load_config(name), torch.float32, unused="pooler")
        return load_tokenizer(name), model.eval()
